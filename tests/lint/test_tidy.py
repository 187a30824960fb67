"""Files that clang-tidy checks together get the verdicts that they would get alone."""

import shutil

from scripts import tidy
from tests.support.needs import require


def write_sources(folder, *texts):
    require(shutil.which(tidy.CLANG_TIDY), "clang-tidy; scripts/install lint installs it")
    sources = []
    for index, text in enumerate(texts):
        path = folder / f"file_{index}.cc"
        path.write_text(text)
        sources.append(tidy.Source(path, ("-std=c++20",), path.with_suffix(".passed"), False))
    return sources


def test_a_finding_fails_its_own_file(tmp_path, capsys):
    group = write_sources(tmp_path, "class First {};", "class second {};", "class Third {};")
    assert tidy.count_failures(tmp_path, group) == 1
    assert [source.marker.exists() for source in group] == [True, False, True]
    assert "file_1.cc:1:7: error: invalid case style" in capsys.readouterr().out


def test_files_may_use_the_same_name(tmp_path):
    group = write_sources(tmp_path, *["namespace { class Helper {}; }"] * 2)
    assert not tidy.pass_together(tmp_path, group)
    assert tidy.count_failures(tmp_path, group) == 0


def test_each_file_is_in_one_group_of_its_own_flags(tmp_path):
    sources = [
        tidy.Source(tmp_path / f"{index}.cc", (f"-O{index % 2}",), tmp_path, index == 3)
        for index in range(23)
    ]
    groups = list(tidy.groups_of(sources))
    assert sorted(source.path for group in groups for source in group) == sorted(
        source.path for source in sources
    )
    assert all(len({source.flags for source in group}) == 1 for group in groups)
    assert [sources[3]] in groups
