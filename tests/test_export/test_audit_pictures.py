"""Pictures as people have them: crops are found, and no distinct picture is ever dropped."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from sklearn.datasets import load_sample_images

from audit_support import as_jpeg, rows_of, save
from export.audit import Kind, audit
from runtime.readers import read
from support import whole_digits, write_kaggle

DIGITS, LABELS = whole_digits(300)
TEMPLE, FLOWER = map(Image.fromarray, load_sample_images().images)
BICUBIC = Image.Resampling.BICUBIC


def scene(seed, side=64):
    """Overlapping discs of colour, which no other seed resembles."""
    rng, picture = np.random.default_rng(seed), Image.new("RGB", (256, 256), "grey")
    for x, y, radius in rng.integers([0, 0, 10], [256, 256, 45], (70, 3)).tolist():
        box = x - radius, y - radius, x + radius, y + radius
        ImageDraw.Draw(picture).ellipse(box, tuple(rng.integers(256, size=3).tolist()))
    return picture.resize((side, side))


def form(*fields):
    """Ruled boxes under a dark heading, with a digit in each."""
    picture = Image.new("L", (300, 400), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((20, 15, 280, 55), 60)
    for number, digit in enumerate(fields):
        top = 75 + 50 * number
        draw.rectangle((20, top, 280, top + 38), outline=0, width=2)
        picture.paste(Image.fromarray(255 - DIGITS[digit]), (200, top + 5))
    return picture


def scanned(picture, seed):
    """A little askew, grainy and compressed."""
    rng = np.random.default_rng(seed)
    moved = tuple(rng.uniform(-3, 3, 2))
    picture = picture.rotate(rng.uniform(-1, 1), BICUBIC, translate=moved, fillcolor=255)
    levels = 0.9 * np.asarray(picture) + rng.normal(10, 3, picture.size[::-1])
    return as_jpeg(Image.fromarray(levels.clip(0, 255).astype(np.uint8)))


def meter(digit, size=(320, 214), side=14):
    """One view, with a small reading in it."""
    picture = TEMPLE.resize(size)
    reading = Image.fromarray(255 - DIGITS[digit]).resize((side, side))
    picture.paste(reading, (size[0] // 3, size[1] // 3))
    return picture


def page(seed):
    rng, picture = np.random.default_rng(seed), Image.new("L", (310, 440), "white")
    for top in range(30, 410, 12):
        line = "".join(rng.choice(list("etaoinshrdlu   "), 90))
        ImageDraw.Draw(picture).text((25, top), line, 0)
    picture.paste(255, (285, 0, 310, 440))
    return picture


def lamp(number):
    """One view, with a light whose colours are all about as bright."""
    picture = TEMPLE.resize((320, 214))
    colours = (255, 0, 0), (0, 130, 0), (40, 60, 255), (170, 0, 220), (76, 76, 76)
    ImageDraw.Draw(picture).ellipse((100, 100, 120, 120), colours[number])
    return picture


def display(number, ink, ground=130, grain=0, size=(320, 214), height=14):
    """One busy view, with a reading on a grey display. The first and last differ in one digit."""
    picture = TEMPLE.resize(size)
    draw, x, y = ImageDraw.Draw(picture), size[0] // 3, size[1] // 2
    draw.rectangle((x, y, x + 3 * height, y + 1.3 * height), (ground,) * 3)
    reading = ("0417", "0862", "1935", "2750", "0418")[number]
    draw.text((x + 4, y), reading, ink, ImageFont.load_default(height))
    levels = picture + np.random.default_rng(number).normal(0, grain, (*size[::-1], 1))
    return as_jpeg(Image.fromarray(levels.clip(0, 255).astype(np.uint8)), 90)


LARGE = {"size": (640, 427), "height": 24}
DISTINCT = {
    "forms": lambda number: form(*range(6 * number, 6 * number + 6)),
    "forms that differ in one box": lambda number: form(10, 11, 12, 13, 14, number),
    "scanned forms": lambda number: scanned(form(10, 11, 12, 13, 14, number), number),
    "pages": page,
    "lamps": lamp,
    "readings": lambda number: as_jpeg(meter(number), 90),
    "faint readings": lambda number: display(number, (100,) * 3, grain=3),
    "faint readings in heavy grain": lambda number: display(number, (100,) * 3, grain=6, **LARGE),
    "fainter readings": lambda number: display(number, (115,) * 3, grain=2, **LARGE),
    "red readings as bright as their ground": lambda number: display(number, "red", 76, **LARGE),
    "readings within the near radius": lambda number: meter(number, (128, 128), 7),
}


@pytest.mark.parametrize("name", DISTINCT)
def test_distinct_pictures_are_kept_and_a_copy_among_them_is_not(name):
    pictures = [DISTINCT[name](number) for number in range(5)]
    result = audit([*pictures, as_jpeg(pictures[2])])
    assert [group.tolist() for group in result.groups] == [[2, 5]]


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_list_of_pictures_is_one_set_of_references(mode):
    pictures = [scene(seed).convert(mode) for seed in range(3)]
    assert audit(pictures[1:], pictures).rows.tolist() == [1, 2]


def test_lone_edges_are_no_copies_though_each_fits_the_others():
    rng, (down, across) = np.random.default_rng(0), np.mgrid[-16:16, -16:16]
    angle, place, width = rng.uniform([0, -6, 0.5], [6.3, 6, 3], (40, 1, 1, 3)).transpose(
        3, 0, 1, 2
    )
    steps = np.tanh((across * np.cos(angle) + down * np.sin(angle) - place) / (2 * width))
    edges = (120 + 50 * steps + rng.normal(0, 1, steps.shape)).astype(np.uint8)
    assert audit(edges).groups == []


def test_letterboxed_skies_are_no_copies():
    skies = [TEMPLE.crop((x, y, x + 32, y + 20)) for x in range(384, 640, 32) for y in (0, 20, 40)]
    boxed = np.stack([ImageOps.expand(sky, (0, 6)) for sky in skies])
    assert audit(boxed).groups == []
    assert not len(audit(boxed[::2], boxed[1::2]).leaked)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cropped", lambda picture: picture.crop((3, 10, 53, 60))),
        ("cropped", lambda picture: picture.crop((0, 0, 49, 49)).resize((64, 64))),
        ("cropped", lambda picture: ImageOps.expand(picture, 8, "white")),
        ("mirrored, cropped", lambda picture: ImageOps.mirror(picture.crop((6, 6, 58, 58)))),
        ("stretched", lambda picture: picture.crop((0, 7, 64, 57)).resize((64, 64))),
        ("tilted", lambda picture: picture.rotate(10, BICUBIC)),
        ("shifted", lambda picture: picture.rotate(0, BICUBIC, translate=(5.5, -4.5))),
    ],
)
def test_reframed_copies_are_traced_and_named(name, change):
    known = np.stack([scene(seed) for seed in range(20, 60)])
    result = audit([as_jpeg(change(scene(seed)), 90) for seed in range(10, 40)], known)
    assert len(result.leaked) >= 19
    np.testing.assert_array_equal(result.rows[result.leaked], result.leaked - 10)
    assert sum(name in change for change in result.changes[result.leaked]) >= 19


def test_similar_pairs_are_ranked_but_neither_leak_nor_drop(export):
    for number in range(4):
        save(meter(number, side=14 + 6 * number), f"meter/{number}.png")
    files = "--matches", "m.csv", "--write-clean", "drop.txt", "--plot", "p.png"
    outcome = export("audit", "meter", *files)
    assert (outcome.code, Path("drop.txt").read_text()) == (0, "")
    rows = rows_of("m.csv")
    assert f"Similar, but not shown to be copies: {len(rows)}." in outcome.out.split("\n\n")[0]
    assert {(row["kind"], row["leaked"]) for row in rows} == {("similar", "0")}
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert rows[0]["query_file"].endswith("1.png")  # The two smallest readings hide the least.
    assert len(Image.open("p.png").getcolors(10**6)) > 1000


@pytest.mark.parametrize(
    "lesser",
    [
        lambda photo: photo.resize((96, 64)),
        lambda photo: photo.crop((20, 20, 290, 200)).resize(photo.size),
        lambda photo: ImageOps.expand(photo, (30, 20)),
        lambda photo: photo.convert("L"),
    ],
)
def test_the_copy_that_holds_most_is_kept_unless_the_other_is_trained_on(lesser):
    photo = TEMPLE.resize((320, 214))
    assert [group.tolist() for group in audit([lesser(photo), photo]).groups] == [[1, 0]]
    assert audit({"test": [photo], "train": [lesser(photo)]}).leaked.tolist() == [0]


def test_copies_are_found_among_many_fillings_of_one_form():
    forms = [form(10, 11, 12, 13, 14, number).resize((120, 160)) for number in range(24)]
    result = audit([as_jpeg(each, 60) for each in forms[::2]], forms)
    assert result.rows[result.leaked].tolist() == list(range(0, 24, 2))


def test_brightening_may_clip_a_faint_detail_away():
    photo = TEMPLE.resize((320, 214)).point(lambda level: level * 3 // 4)
    ImageDraw.Draw(photo).rectangle((200, 20, 280, 70), (255,) * 3)
    ImageDraw.Draw(photo).ellipse((230, 35, 245, 50), (235,) * 3)
    brighter = photo.crop((10, 10, 310, 204)).point(lambda level: min(level + 30, 255))
    assert audit([brighter], [photo]).leaked.tolist() == [0]


def test_a_large_crop_is_kept_before_a_thumbnail_of_the_whole():
    photo = TEMPLE.resize((320, 214))
    assert audit([photo.resize((96, 64)), photo.crop((20, 20, 290, 200))]).leaked.tolist() == [0]


def test_a_plain_background_is_no_padding():
    photo, disc = Image.new("RGB", (128, 128), "white"), Image.new("L", (84, 84))
    ImageDraw.Draw(disc).ellipse((0, 0, 83, 83), 255)
    photo.paste(scene(0, 84), (22, 22), disc)
    crop = photo.crop((10, 10, 118, 118)).resize(photo.size)
    assert audit([crop, photo]).leaked.tolist() == [0]


def test_every_dropped_picture_matches_a_kept_one_and_the_rest_is_clean():
    """Each frame of a pan copies the next, but the last shares nothing with the first."""
    lefts = np.arange(0, 180, 12)
    frames = [TEMPLE.crop((60 + left, 150, 160 + left, 250)) for left in lefts.tolist()]
    result = audit(frames)
    assert len(result.leaked) >= 6
    assert not result.is_leak[result.rows[result.leaked]].any()
    assert np.abs(lefts[result.leaked] - lefts[result.rows[result.leaked]]).max() <= 25
    assert audit([frames[row] for row in np.flatnonzero(~result.is_leak)]).groups == []


@pytest.mark.parametrize("link", ["set/test/a.png", "set/train/a.png"])
def test_no_file_is_dropped_from_under_a_kept_link(export, link):
    save(scene(0), "set/test/real.png")
    save(scene(1), "set/train/other.png")
    try:
        Path(link).symlink_to(Path("set/test/real.png").absolute())
    except OSError:  # Windows allows links only to some users.
        shutil.copy("set/test/real.png", link := "set/test/z.png")
    export("audit", "set", "--write-clean", "drop.txt")
    assert Path("drop.txt").read_text().splitlines() == [str(Path(link))]
    outcome = export("audit", "set/test", "--against", "set/train", "--write-clean", "drop.txt")
    assert Path("drop.txt").read_text() == ""
    assert ("real.png" in outcome.err) == ("train" in link)


@pytest.fixture(params=["{split}/{kind}", "{kind}/{split}", "{split}"])
def yolo(export, request):
    """An export whose second test picture is a crop. Returns that file and its labels."""
    pictures = {"train": [scene(0, 160), scene(1, 160)], "valid": [scene(2, 160)]}
    pictures["test"] = [scene(3, 160), scene(1, 160).crop((10, 10, 150, 150))]
    polygon = " ".join(["0", *["0.25"] * 200])
    for split, some in pictures.items():
        images, labels = (
            Path("yolo", request.param.format(split=split, kind=kind))
            for kind in ("images", "labels")
        )
        labels.mkdir(parents=True)
        for number, picture in enumerate(some):
            save(picture, images / f"{number}.rf.jpg")
            (labels / f"{number}.rf.txt").write_text(f"{polygon}\n")
    return [str(images / "1.rf.jpg"), str(labels / "1.rf.txt")]


def test_a_yolo_export_is_cleaned_with_its_labels(export, yolo):
    outcome = export("audit", "yolo", "--write-clean", "drop.txt")
    assert outcome.out.startswith(
        "LEAK: 1 of the 2 images in test (50.0%) and 0 of the 1 images in valid (0.0%) "
        "are in train."
    )
    assert Path("drop.txt").read_text().splitlines() == yolo
    shutil.make_archive("yolo", "zip", "yolo")
    report = json.loads(export("audit", "yolo.zip", "--json", "--write-clean", "drop.csv").out)
    assert (report["in_train"], report["unread"]) == ({"test": 1, "valid": 0}, [])
    [row] = rows_of("drop.csv")
    assert [str(Path(name.replace(".zip", ""))) for name in row.values()] == yolo
    for name in yolo:
        Path(name).unlink()
    assert export("audit", "yolo").code == 0


def test_a_label_file_stays_while_a_kept_picture_needs_it(export):
    for name in ("a.png", "a.bmp"):
        save(scene(0), f"yolo/images/{name}")
    Path("yolo/labels").mkdir()
    Path("yolo/labels/a.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    export("audit", "yolo", "--write-clean", "drop.txt")
    assert Path("drop.txt").read_text().splitlines() == [str(Path("yolo/images/a.png"))]


def test_arrays_lose_the_rows_of_their_own_split_or_are_named(export):
    ids = np.arange(50)
    np.savez("set.npz", x_train=DIGITS[:50], x_val=DIGITS[45:95], valid_ids=ids, weights=ids)
    outcome = export("audit", "set.npz", "--write-clean", "c.npz")
    np.testing.assert_array_equal(np.load("c.npz")["valid_ids"], ids[5:])
    np.testing.assert_array_equal(np.load("c.npz")["weights"], ids)
    assert "weights is copied whole, and may no longer line up" in outcome.err


@pytest.mark.parametrize("has_names", [True, False])
def test_joined_tables_are_cleaned_as_they_are_read(export, has_names):
    for name, rows in (("a.csv", [0, 1, 2]), ("b.csv", [3, 1, 4])):
        if has_names:
            write_kaggle(name, DIGITS[rows], LABELS[rows])
        else:
            pd.DataFrame(DIGITS[rows].reshape(3, -1)).to_csv(name, index=False)
    Path("joined.csv").write_text(Path("a.csv").read_text() + Path("b.csv").read_text())
    assert export("audit", "joined.csv", "--write-clean", "c.csv").code == 1
    np.testing.assert_array_equal(read("c.csv").images, DIGITS[:5])


def test_deep_pictures_and_folder_labels_are_as_read_gives_them(export):
    deep = (DIGITS[0].astype(np.uint16) * 257 - 100 * (DIGITS[0] > 0)).astype(np.uint16)
    save(Image.fromarray(deep), "set/5/writer/a.png")
    save(Image.fromarray(DIGITS[1]), "set/3/0/b.png")
    Path("arrays/4").mkdir(parents=True)
    np.save("arrays/4/c.npy", DIGITS[:2])
    result = audit("set", "arrays")
    assert result.kinds.tolist() == [Kind.EXACT] * 2
    assert result.queries.labels.tolist() == ["", "5"]
    assert result.references.labels.tolist() == list(map(str, read("arrays").labels))
