"""Write versions of an exam paper with their keys, and banks for Moodle and Chaoxing."""

import argparse
import os
import secrets
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING

from knnlab.export.files import write_new
from knnlab.messages import ntr, tr, translatable, with_commas
from knnlab.messages.arguments import check_count
from knnlab.messages.language import current_language

if TYPE_CHECKING:
    from knnlab.questions.question import Family
    from knnteach.quiz.drawing import Exam

ONE_FOR_EACH_LETTER = translatable("The most is {most}, one for each letter.")


def summary() -> str:
    return tr("Write exam papers with their keys, and question banks.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help=tr("the folder for the files"))
    lessons = tr("the lessons to examine: 1 4 means those two (default: all)")
    add("--lessons", metavar="N", type=int, nargs="+", action="extend", help=lessons)
    minutes = tr("the paper's length, at two minutes a mark (default: 50)")
    add("--minutes", metavar="N", type=int, default=50, help=minutes)
    add("--versions", metavar="N", type=int, default=2, help=tr("how many papers (default: 2)"))
    add("--seed", metavar="N", type=int, help=tr("from a key, to make the same papers again"))


def run(args: argparse.Namespace) -> None:
    from knnlab.questions.families import FAMILIES
    from knnteach.quiz.chaoxing import chaoxing_bytes
    from knnteach.quiz.drawing import draw_exam
    from knnteach.quiz.moodle import moodle_bytes
    from knnteach.quiz.papers import key_bytes, paper_bytes

    seed = secrets.randbits(64) if args.seed is None else args.seed
    check_count("--seed", seed, 0)
    check_count("--minutes", args.minutes, 10)
    check_count("--versions", args.versions, 1, len(ascii_uppercase), ONE_FOR_EACH_LETTER)
    lessons = chosen_lessons(args.lessons or [], sorted({family.lesson for family in FAMILIES}))
    families = [family for family in FAMILIES if family.lesson in lessons]
    folder, versions = args.out.expanduser(), ascii_uppercase[: args.versions]
    names = [f"{kind}-{version}.docx" for version in versions for kind in ("paper", "key")]
    names += ["moodle.xml", "chaoxing.xlsx"]
    check_unused(folder, names)

    exam = draw_exam(families, args.minutes, args.versions, seed)
    command = (  # not a message
        f"knnlab quiz --out again --lessons {' '.join(map(str, lessons))} "
        f"--minutes {args.minutes} --versions {args.versions} --lang {current_language()} "
        f"--seed {seed}"
    )
    contents = []
    for version in versions:
        contents += [paper_bytes(exam, version), key_bytes(exam, version, command)]
    contents += [moodle_bytes(exam.bank), chaoxing_bytes(exam.bank)]
    folder.mkdir(parents=True, exist_ok=True)
    write_new({folder / name: content for name, content in zip(names, contents, strict=True)})
    for name in names:
        print(tr("Wrote {path}", path=folder / name))
    report(exam, families, args.minutes)


def chosen_lessons(asked: list[int], known: list[int]) -> list[int]:
    for n in asked:
        if n not in known:
            raise ValueError(
                tr("There is no lesson {n}. Use {known}.", n=n, known=with_commas(known))
            )
        if asked.count(n) > 1:
            raise ValueError(tr("Lesson {n} is given twice. Name each lesson once.", n=n))
    return sorted(asked or known)


def check_unused(folder: Path, names: list[str]) -> None:
    for path in folder, *folder.parents:
        if os.path.lexists(path) and not path.is_dir():
            raise ValueError(tr("{path} is a file. Give --out a folder.", path=path))
    for path in (folder / name for name in names):
        if os.path.lexists(path):
            raise ValueError(tr("{path} exists already. Give --out another folder.", path=path))


def report(exam: "Exam", families: list["Family"], minutes: int) -> None:
    """Say what the papers hold, and wherever that is less than was asked for."""
    paper = exam.papers["A"]
    print(
        ntr(
            "Each paper has {n} question and {marks} marks, for {minutes} minutes.",
            "Each paper has {n} questions and {marks} marks, for {minutes} minutes.",
            len(paper),
            marks=sum(variant.marks for variant in paper),
            minutes=exam.minutes,
        )
    )
    if exam.minutes < minutes:
        print(tr("That is every kind of question in these lessons. A longer paper needs more."))
    banked = {variants[0].family: variants[0].question for variants in exam.bank}
    if unasked := sorted({one.lesson for one in families} - {one.family.lesson for one in paper}):
        print(tr("Lessons for which there was no time: {lessons}.", lessons=with_commas(unasked)))
    if names := with_commas(tr(family.title) for family in families if family not in banked):
        print(tr("Left out of the banks, as the papers use every variant: {names}.", names=names))
    if names := with_commas(tr(family.title) for family in banked if banked[family].figure):
        print(tr("Left out of Chaoxing's bank, which holds no figures: {names}.", names=names))
