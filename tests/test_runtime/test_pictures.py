import io

import numpy as np
import pytest
from PIL import Image

from runtime import InputError
from runtime.files import File
from runtime.pictures import load, read_digits
from runtime.pictures.decoding import decode_picture
from runtime.readers import list_splits, read
from support import masks_of, whole_digits

DIGITS, LABELS = whole_digits()
MASKS = masks_of(DIGITS)


def layers(*channels):
    return np.dstack(np.broadcast_arrays(*channels)).astype(np.uint8)


STYLES = {
    "grey": lambda image: image,
    "dark on light": lambda image: 255 - image,
    "RGB": lambda image: layers(image, image, image),
    "red on black": lambda image: layers(image, 0, 0),
    "blue on white": lambda image: layers(255 - image, 255 - image, 255),
    "opaque RGBA": lambda image: layers(*[255 - image] * 3, 255),
    "16-bit": lambda image: image.astype(np.uint16) * 257,
    "black ink on a canvas": lambda image: layers(0, 0, 0, image),
    "white ink on a canvas": lambda image: layers(255, image),
    "grey levels on a canvas": lambda image: layers(image, (image > 0) * 255),
    "enlarged": lambda image: np.kron(255 - image, np.ones((7, 7), np.uint8)),
}


@pytest.fixture
def reread(tmp_path):
    def save_and_read(picture, suffix="png", **options):
        picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        picture.save(tmp_path / f"picture.{suffix}", **options)
        return read(tmp_path / f"picture.{suffix}").images[0]

    return save_and_read


@pytest.mark.parametrize("style", STYLES)
def test_a_clean_picture_comes_back_exactly(reread, style):
    for image in [*MASKS[:5], *DIGITS[:5], np.roll(MASKS[0], 4, axis=1), DIGITS[0] * 0]:
        np.testing.assert_array_equal(reread(STYLES[style](image)), image)


@pytest.mark.parametrize("suffix", ["bmp", "gif", "tiff", "pgm", "webp"])
def test_other_lossless_formats(reread, suffix):
    np.testing.assert_array_equal(reread(DIGITS[0], suffix, lossless=True), DIGITS[0])


def test_a_cameras_orientation_is_obeyed(reread):
    exif = Image.Exif()
    exif[0x0112] = 6
    np.testing.assert_array_equal(reread(np.rot90(MASKS[0]), exif=exif), MASKS[0])


def test_off_white_paper_is_removed(reread):
    picture = np.rint((1 - MASKS[0][..., None] / 255) * [245, 240, 220]).astype(np.uint8)
    np.testing.assert_allclose(reread(picture), MASKS[0].astype(int), atol=1)


def test_a_jpeg_mask_scores_within_a_point_of_its_png(reread, classifier):
    from_jpeg = classifier.predict([reread(mask, "jpg") for mask in MASKS])
    assert np.mean(from_jpeg == LABELS) >= np.mean(classifier.predict(MASKS) == LABELS) - 0.01


def test_speckle_is_removed_after_enlarging_or_saving_again(reread, tmp_path):
    np.testing.assert_array_equal(reread(STYLES["enlarged"](MASKS[0]), "jpg") > 0, MASKS[0] > 0)
    Image.fromarray(MASKS[0]).save(tmp_path / "once.jpg", quality=90)
    np.testing.assert_array_equal(reread(Image.open(tmp_path / "once.jpg")) > 0, MASKS[0] > 0)


def test_a_clean_grid_is_never_moved(reread):
    top_half = np.where(np.arange(28)[:, None] < 14, DIGITS[1], 0).astype(np.uint8)
    for image in [top_half, np.roll(DIGITS[1], (3, -4), (0, 1)), DIGITS[1] // 6]:
        for style in ("grey", "dark on light", "enlarged"):
            np.testing.assert_array_equal(reread(STYLES[style](image)), image)


def test_a_small_scan_loses_its_paper(reread, classifier):
    noise = np.random.default_rng(0).normal(0, 5, (20, 28, 28))
    scans = (np.linspace(150, 190, 28) * (1 - DIGITS[:20] / 400) + noise).astype(np.uint8)
    images = np.array([reread(scan) for scan in scans])
    assert not images[:, [0, -1]].any()
    assert classifier.predict(images).tolist() == LABELS[:20].tolist()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_mixed_batch_keeps_its_order(threads):
    def encoded(picture):
        picture.save(content := io.BytesIO(), "PNG")
        return File.holding(content.getvalue())

    large = Image.fromarray(DIGITS[2]).resize((300, 300))
    lazy = Image.open(encoded(large).open_raw())
    pictures = [Image.fromarray(DIGITS[0]), lazy, lazy, File.holding(b"text"), encoded(large)]
    pictures += [Image.new("RGB", (50, 50), "white"), Image.new("L", (0, 0))]
    pictures += [encoded(Image.fromarray(image).convert("RGB")) for image in DIGITS[:300]]
    images, faults = read_digits(pictures, threads)
    assert list(faults) == [3, 6]
    assert not images[[3, 5, 6]].any()
    np.testing.assert_array_equal(images[[0, *range(7, 307)]], DIGITS[[0, *range(300)]])
    np.testing.assert_array_equal(images[[1, 2, 4]], read_digits([large] * 3)[0])
    assert images[1].any()


def test_a_callers_image_is_turned_upright_and_left_as_it_was():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(DIGITS[0])).save(content := io.BytesIO(), "PNG", exif=exif)
    picture = Image.open(content)
    np.testing.assert_array_equal(read_digits([picture])[0][0], DIGITS[0])
    np.testing.assert_array_equal(picture, np.rot90(DIGITS[0]))
    assert picture.getexif()[0x0112] == 6


def test_a_large_jpeg_is_decoded_small_unless_all_is_asked_for(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (1600, 1200)).save(tmp_path / "large.jpg", exif=exif)
    file = File.holding((tmp_path / "large.jpg").read_bytes())
    assert decode_picture(file)[0].size == (1200, 1600)
    assert (load(file).pixels.shape, load(file).reduction) == ((800, 600, 3), 2)
    assert load(file, whole=True).pixels.shape == (1600, 1200, 3)


def test_a_picture_of_zeros_and_ones_is_kept(reread):
    np.testing.assert_array_equal(reread(DIGITS[0] // 128), DIGITS[0] // 128)


def test_several_pages_are_refused(reread):
    with pytest.raises(InputError, match="several pages"):
        reread(DIGITS[0], "tiff", save_all=True, append_images=[Image.fromarray(DIGITS[1])])


def test_folders_give_labels_splits_and_natural_order(tmp_path):
    names = ["train/3/2.png", "train/3/10.PNG", "train/7/1.png", "test/5/1.png"]
    for name, image in zip(names, DIGITS, strict=False):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)
    (tmp_path / "train/3/._2.png").write_text("a Mac's leftovers")
    (tmp_path / "train/notes.txt").write_text("not a picture")
    (tmp_path / "checkpoints").mkdir()
    assert list_splits(tmp_path) == ["test", "train"]
    np.testing.assert_array_equal(read(tmp_path, "train").images, DIGITS[:3])
    assert read(tmp_path / "train").labels.tolist() == [3, 3, 7]
    assert read(tmp_path / "train/3").labels is None
    Image.fromarray(DIGITS[0]).save(tmp_path / "train/stray.png")
    with pytest.raises(InputError, match=r"stray\.png: is in no digit-named subfolder"):
        read(tmp_path / "train")
