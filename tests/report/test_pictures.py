import io
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from polypuzzle.model import Enumeration, Picture
from polypuzzle.report import SUFFIXES, gallery, render, scene, terminal
from polypuzzle.report.labels import labels, letter
from polypuzzle.report.steps import steps


def texts(svg):
    return Counter(node.text for node in ElementTree.fromstring(svg).findall(".//{*}text"))


def share(image, colour):
    return (np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=2).mean()


def photographed(result, path):
    """`result`, as if its pieces had been seen in a picture of 800 by 600 pixels."""
    seen = {
        name: tuple((x + 400, y + 300) for x, y in shape.outline)
        for name, shape in result.puzzle.shapes.items()
    }
    pictures = (Picture(str(path), 0, (800, 600), seen),)
    return replace(result, puzzle=replace(result.puzzle, pictures=pictures))


def test_both_sides_have_each_number_and_flips_are_marked(make_result):
    result = make_result()
    found = texts(render(result, ".svg"))
    assert [found[p.piece + "⇄" * p.flipped] for p in result.placements] == [2] * 8


def test_ids_stay_text(make_result):
    found = " ".join(texts(render(make_result("$\\bad{$", "<b>&", "a\x00\n", "駒"), ".svg")))
    assert all(name in found for name in ("$\\bad{$", "<b>&", "a\\x00\\n", "駒"))


def test_terminal_table_is_aligned_and_spells_out_controls(make_result):
    *table, _ = terminal.placements(make_result("\x1b[2J", "[bold]", "駒駒"))
    assert [line.split()[0] for line in table[1:4]] == ["\\x1b[2J", "[bold]", "駒駒"]
    assert len({len(line) + line.count("駒") for line in table}) == 1


def test_partial_result_draws_its_hole_and_names_what_is_left(make_result):
    result = make_result(left=2)
    holed, plain = (
        Image.open(io.BytesIO(render(each, ".png"))) for each in (result, replace(result, open=()))
    )
    assert share(holed, scene.ALARM) > 1.2 * share(plain, scene.ALARM) > 0
    text = pypdfium2.PdfDocument(render(result, ".pdf"))[0].get_textpage().get_text_bounded()
    assert "Not solved: 6 of 8 pieces placed" in text and "7, 8." in text and "2 holes" in text


def test_the_source_picture_is_shown_unless_it_is_gone_or_another(make_result, tmp_path):
    result = photographed(make_result(), tmp_path / "table.png")
    assert "table.png (not found)" in texts(render(result, ".svg"))
    Image.new("RGB", (600, 800)).save(tmp_path / "table.png")
    assert "table.png (has changed)" in texts(render(result, ".svg"))
    Image.new("RGB", (800, 600), "#102030").save(tmp_path / "table.png")
    assert share(Image.open(io.BytesIO(render(result, ".png"))), "#102030") > 0.05


def test_neighbours_differ_in_colour(make_result):
    result = make_result(pieces=60)
    order = steps(result)
    colour = scene.colours(result, order)
    assert all(colour[step.piece] != colour[name] for step in order for name in step.against)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_result_with_nothing_placed_can_be_drawn(make_result, suffix):
    starts = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".gif": b"GIF8"}
    starts |= {".jpg": b"\xff\xd8", ".jpeg": b"\xff\xd8", ".html": b"<!doctype"}
    assert render(make_result(pieces=2, left=2), suffix).startswith(starts[suffix])


def test_the_animation_fills_the_frame(make_result):
    gif = Image.open(io.BytesIO(render(make_result(pieces=3), ".gif")))
    filled = []
    for number in (0, gif.n_frames // 2, gif.n_frames - 1):
        gif.seek(number)
        frame = gif.crop((round(0.55 * gif.width), 0, *gif.size))
        filled.append(sum(share(frame, colour) for colour in scene.PALETTE[:3]))
    assert filled[0] < 0.01 < filled[1] < filled[2]


def test_a_sheet_says_what_it_leaves_off(make_result, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_TILES", 30)
    found = texts(gallery.render(Enumeration((make_result("A"),) * 5, True, 1, 1), ".svg"))
    assert found["5 solutions; the first 3 are shown"] == 1
    assert found["A"] + found["A⇄"] == 3


def test_a_sheet_of_nothing():
    assert "0 solutions" in texts(gallery.render(Enumeration((), True, 1, 1), ".svg"))


def test_with_several_scans_each_piece_has_the_letter_of_its_own(scanned, make_result):
    found = texts(render(scanned(make_result(), scans=3), ".svg"))
    assert [found[name] for name in "ABC"] == [3, 3, 2]
    assert found["C: scan-3.png"] == 1
    assert [letter(index) for index in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]


def test_groups_are_named(groups):
    found = texts(render(groups, ".svg"))
    assert found["Group 1"] == found["Group 2"] == found["The pieces make 2 separate groups."] == 1


def test_room_to_spare_is_no_fault(make_result):
    result = make_result()
    kept = replace(result.puzzle, pieces=result.puzzle.pieces[:5])
    packed = replace(result, puzzle=kept, placements=result.placements[:5], packed=True)
    assert share(Image.open(io.BytesIO(render(packed, ".png"))), scene.ALARM) == 0
    said = " ".join(texts(render(packed, ".svg")))
    assert "Room to spare" in said and "red" not in said
    assert b'id="trouble"' not in render(packed, ".html")


def test_long_ids_keep_what_tells_them_apart():
    ids = [f"kitchen-table-{side}-wing-piece" for side in ("left", "right")]
    assert list(labels(ids).values()) == ["…le-left-wi…", "…le-right-w…"]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.sets(st.lists(st.sampled_from(["aaaaaaa", "b", "c"]), max_size=6).map("".join)))
def test_no_two_labels_are_alike(ids):
    assert len(set(labels(ids).values())) == len(ids)


def test_the_terminal_claims_no_more_than_is_sure(guess):
    total, (a, b) = len(guess.joints), guess.joints[0].pieces
    assert terminal.summary(guess)[:3] == [
        f"Not solved: a guess for 5 of 6 pieces, with {total - 1} of {total} joints sure",
        f"  Unsure    {a} with {b} (98%)",
        "  Left over 1",
    ]
    sure = replace(guess, joints=guess.joints[1:])
    assert terminal.summary(sure)[0] == "Not solved: 5 of 6 pieces joined"


def test_an_unsure_seam_runs_along_its_two_pieces(guess):
    [seam] = scene.solution(guess, {}).seams
    [line] = map(shapely.LineString, seam.lines)
    placed = {p.piece: p.polygon(guess.puzzle.shapes[p.piece]) for p in guess.placements}
    one, other = (placed[name] for name in seam.joint.pieces)
    shared = one.boundary & other.buffer(0.01)
    assert line.length == pytest.approx(shared.length, rel=0.1)
    assert line.hausdorff_distance(shared) < 0.05 * one.area**0.5


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_only_unsure_seams_are_marked(guess, suffix):
    def marked(result):
        image = Image.open(io.BytesIO(render(result, suffix)))
        image.seek(image.n_frames - 1)
        return share(image, scene.UNSURE) > 0

    assert marked(guess) and not marked(replace(guess, joints=guess.joints[1:]))
    assert "Unsure (thick purple): 1 seam." in texts(render(guess, ".svg"))


def test_strays_are_named_and_only_the_terminal_points_to_pack(make_result):
    strays = replace(make_result(), cause="strays", reason="piece 9 is a stray")
    assert "  Note      piece 9 is a stray" in terminal.summary(strays)
    assert "Piece 9 is a stray." in texts(render(strays, ".svg"))
    assert b"Piece 9 is a stray." in render(strays, ".html")
    roomy = replace(make_result(left=3), cause="room-to-spare")
    assert "use pack" in "".join(terminal.summary(roomy))
    assert "use pack" not in "".join(terminal.summary(strays))
    assert b"use pack" not in render(roomy, ".html")
