import numpy as np
import pytest
from PIL import Image, ImageDraw

from runtime import InputError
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


def test_a_drawing_is_fitted_and_centred(reread, classifier):
    fitted = []
    for digit in DIGITS[:40]:
        paper = Image.new("L", (400, 300), 255)
        paper.paste(Image.fromarray(255 - digit).resize((150, 150)), (20, 130))
        shaded = (np.asarray(paper) * np.linspace(0.7, 0.95, 400)).astype(np.uint8)
        fitted.append(image := reread(shaded, "jpg"))
        assert max(np.ptp(np.nonzero(image), axis=1)) + 1 == 20
        centre = [np.average(range(28), weights=image.sum(axis=axis)) for axis in (0, 1)]
        assert centre == pytest.approx([14, 14], abs=0.55)
    assert np.mean(classifier.predict(fitted) == LABELS[:40]) >= 0.95


@pytest.mark.parametrize(("side", "pen"), [(280, 2), (280, 22), (2000, 5), (90, 1)])
@pytest.mark.parametrize(
    ("digit", "path"),
    [
        (7, [(2, 2), (5, 2), (3, 7)]),
        (1, [(7, 1), (7, 6)]),
        (4, [(4, 1), (2, 5), (6, 5), (5, 5), (5, 3), (5, 8)]),
    ],
)
def test_any_pen_will_do(reread, classifier, side, pen, digit, path):
    canvas = Image.new("RGBA", (side, side))
    points = [(x * side / 10 + 3, y * side / 10 + 3) for x, y in path]
    ImageDraw.Draw(canvas).line(points, "navy", pen, joint="curve")
    assert classifier.predict(reread(canvas)) == [digit]


@pytest.mark.parametrize("size", [(100, 100), (280, 280), (45, 60)])
def test_a_mask_whose_grid_is_lost_is_refused(reread, size):
    for mask in MASKS[:25]:
        with pytest.raises(InputError, match="grid"):
            reread(Image.fromarray(mask).resize(size, Image.Resampling.BILINEAR))


def on_paper(digit, *shapes):
    paper = Image.new("L", (300, 260), 255)
    paper.paste(Image.fromarray(255 - digit).resize((150, 150)), (75, 50))
    for name, *arguments in shapes:
        getattr(ImageDraw.Draw(paper), name)(*arguments)
    return paper


def test_ruled_paper_is_removed(reread, classifier):
    rules = np.full((260, 300), 255, np.uint8)
    rules[20::45] = rules[21::45] = 150
    fitted = [reread(np.minimum(on_paper(digit), rules)) for digit in DIGITS[:20]]
    assert classifier.predict(fitted).tolist() == LABELS[:20].tolist()


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (("rectangle", (60, 35, 240, 215), None, 0, 3), "frame"),
        (("line", (50, 200, 250, 200), 0, 4), "a line beside"),
        (("line", (260, 70, 255, 180), 0, 12), "more than one digit"),
    ],
)
def test_other_marks_are_not_read_as_strokes(reread, shape, cause):
    for digit in DIGITS[:10]:
        with pytest.raises(InputError, match=cause):
            reread(on_paper(digit, shape))


def test_strokes_off_centre_on_a_small_canvas_are_fitted(reread, classifier):
    fitted = [reread(np.roll(digit, 4, axis=1)) for digit in DIGITS[:20] if not digit[:, 24:].any()]
    assert (
        classifier.predict(fitted).tolist()
        == LABELS[:20][~DIGITS[:20, :, 24:].any(axis=(1, 2))].tolist()
    )


def test_a_picture_of_zeros_and_ones_is_kept(reread):
    np.testing.assert_array_equal(reread(DIGITS[0] // 128), DIGITS[0] // 128)


def test_several_pages_are_refused(reread):
    with pytest.raises(InputError, match="several pages"):
        reread(DIGITS[0], "tiff", save_all=True, append_images=[Image.fromarray(DIGITS[1])])


def test_a_framed_figure_is_refused(reread):
    with pytest.raises(InputError, match="frame"):
        reread(np.pad(np.kron(DIGITS[0], np.ones((9, 9), np.uint8)), 50, constant_values=255))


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
