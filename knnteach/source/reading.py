"""Read a source without running it, and refuse one whose parts don't fit together."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from knnlab.export.solutions import MARKER, SOLUTION, blanked, has_solution, is_definition
from knnlab.messages import listing, tr, with_commas
from knnlab.messages.language import ENGLISH, languages
from knnteach.source.cells import TAG, SourceCell, cells_of, first_text, names_in, python_in
from knnteach.source.headings import check_headings, title_and_marks
from knnteach.source.model import LabStatement, Source, Task, WrittenQuestion
from knnteach.source.rubrics import model_answer_and_rubric
from knnteach.source.translation import catalogue_beside, read_catalogue, translated_cells

TAGS = ["exercise", "lesson", "bans", "question", "answer", "rubric", "files", "instructor"]
PICTURE = re.compile(r"""!\[[^\]]*\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)|<img [^>]*src=["']([^"']+)""")


def find_source(lab: str, folder: Path) -> Source:
    """Return the source that is at the path `lab`, or else the one of that name in the folder."""
    if lab.lower().endswith(".ipynb"):
        return read_source(Path(lab))
    found: dict[str, list[Path]] = {}
    for path in [folder] if folder.is_file() else sorted(folder.glob("*.ipynb")):
        with suppress(ValueError):
            text = "\n".join(cell.text for cell in cells_of(path) if cell.is_code)
            name = re.search(r"""\bLab\(\s*(?:name *= *)?["'](.+?)["']""", text)
            if name and MARKER.search(text):
                found.setdefault(name[1], []).append(path)
    if lab not in found:
        raise ValueError(
            tr(
                "{folder} holds no source of a lab called {lab!r} (it has: {labs}). Give "
                "--solutions the folder of the instructor's notebooks, or give the "
                "notebook's path in place of the lab's name.",
                folder=folder,
                lab=lab,
                labs=with_commas(found) or "-",
            )
        )
    if len(found[lab]) > 1:
        names = listing(path.name for path in found[lab])
        raise ValueError(
            tr(
                "{names} both define {lab}. Give the path of one in place of its name.",
                names=names,
                lab=lab,
            )
        )
    return read_source(found[lab][0])


def read_source(path: Path) -> Source:
    if not path.is_file():
        raise ValueError(
            tr("There is no {path}. Give the path of the instructor's notebook.", path=path)
        )
    cells = cells_of(path)
    setup = _setup(path, cells)
    if not any(MARKER.search(cell.text) or is_definition(cell.text) for cell in cells):
        raise ValueError(
            tr(
                "{path} has no solutions. Is it the students' copy? See instructor/exercises.md.",
                path=path,
            )
        )
    for cell in cells:
        _check_markers(cell)
        if not setup.is_practice:
            _check_tags(cell)
    check_headings(cells)
    tasks = _tasks(cells, setup)
    files = {} if setup.is_practice else _files(path.parent, cells)
    name = first_text(setup.call)
    source = Source(name, path, cells, setup, tasks, _questions(cells), files)
    source.handout()  # raises if the students' copy can't be made
    source.editions[ENGLISH] = source
    source.editions |= {language: _edition(source, language) for language in languages()[1:]}
    return source


def _edition(source: Source, language: str) -> Source:
    """Return a source with the translations that the catalogue beside it has, if there is one."""
    catalogue = catalogue_beside(source.path, language)
    if not catalogue.is_file():
        return replace(source, language=language)
    stored = translated_cells([cell.stored for cell in source.cells], read_catalogue(catalogue))
    cells = [
        replace(cell, path=catalogue, stored=new)
        for cell, new in zip(source.cells, stored, strict=True)
    ]
    setup = _setup(catalogue, cells)
    edition = replace(source, language=language, cells=cells, setup=setup)
    edition.tasks, edition.questions = _tasks(cells, setup), _questions(cells)
    if _marks_and_bans(edition) != _marks_and_bans(source):
        raise ValueError(
            tr("{path} changes the lab's marks or bans. Translate only its words.", path=catalogue)
        )
    return edition


def _marks_and_bans(source: Source) -> list[object]:
    exercises = [(name, task.marks, task.bans) for name, task in source.tasks.items()]
    return [
        exercises,
        [[one.marks, *one.rubric.points.values()] for one in source.questions.values()],
    ]


def _setup(path: Path, cells: list[SourceCell]) -> LabStatement:
    found = [
        LabStatement(cell, step, call)
        for cell in cells
        for call in cell.calls("Lab", "Practice")
        for step in cell.statements
        if isinstance(step, ast.Assign) and step.value is call
    ]
    if not found:
        raise ValueError(
            tr(
                '{path} has no cell with lab = Lab("name", student_id). See '
                "instructor/exercises.md.",
                path=path,
            )
        )
    if len(found) > 1:
        raise found[1].cell.fault(tr("It sets up the lab a second time."))
    name = first_text(found[0].call)
    if not name.strip(". ") or re.search(r'[<>:"/\\|?*\x00-\x1f]', name):
        raise found[0].cell.fault(
            tr("It must give the lab a name, in quotes, that could name a file.")
        )
    return found[0]


def _check_markers(cell: SourceCell) -> None:
    markers = [marker.upper() for marker in MARKER.findall(cell.text)]
    lookalikes = re.findall(r"(?im)#\W*(?:begin|end)\W*_?solu", cell.text)
    if markers and not cell.is_code:
        raise cell.fault(tr("It holds a solution, but is not a code cell."))
    if markers != ["BEGIN", "END"] * (len(lookalikes) // 2) or len(lookalikes) % 2:
        raise cell.fault(
            tr("It needs a line # BEGIN SOLUTION and then a line # END SOLUTION, in pairs.")
        )
    if markers and is_definition(cell.text):
        raise cell.fault(tr("It holds both a solution and its cases. Give each a cell of its own."))


def _check_tags(cell: SourceCell) -> None:
    if unknown := cell.tags.keys() - TAGS:
        raise cell.fault(
            tr(
                "It has the tag {name!r}. The tags are {tags}.",
                name=min(unknown),
                tags=with_commas(TAGS),
            )
        )
    if len(cell.tags.keys() & {"exercise", "question", "answer", "instructor"}) > 1:
        raise cell.fault(tr("It has the tags of two parts. Give each a cell of its own."))
    if "bans" in cell.tags and "exercise" not in cell.tags:
        raise cell.fault(tr("It has bans, which belong in the cell with the exercise's tag."))
    if "rubric" in cell.tags and "answer" not in cell.tags:
        raise cell.fault(tr("It has a rubric, which belongs in the cell of the model answer."))


def _by_name(pairs: list[tuple[str, SourceCell]], marker: str) -> dict[str, SourceCell]:
    found: dict[str, SourceCell] = {}
    for name, cell in pairs:
        if not name:
            raise cell.fault(tr("It must give a name in its {marker}.", marker=marker))
        if name in found:
            raise cell.fault(
                tr(
                    "It repeats the {marker} for {name}, of cell {n}.",
                    marker=marker,
                    name=name,
                    n=found[name].number,
                )
            )
        found[name] = cell
    return found


def _tagged(cells: list[SourceCell], tag: str) -> dict[str, SourceCell]:
    return _by_name(
        [(cell.tags[tag], cell) for cell in cells if tag in cell.tags], f"<!-- {tag}: -->"
    )


def _tasks(cells: list[SourceCell], setup: LabStatement) -> dict[str, Task]:
    texts = _tagged(cells, "exercise")
    defining = [cell for cell in cells if is_definition(cell.text)]
    calls = [(first_text(call), cell) for cell in defining for call in cell.calls("define")]
    definitions = _by_name(calls, "lab.define(...)")
    for name in texts.keys() - definitions:
        raise texts[name].fault(
            tr(
                'It has no cell with cases = lab.define("{name}"). See instructor/exercises.md.',
                name=name,
            )
        )
    tasks: dict[str, Task] = {}
    for name, definition in definitions.items():
        if name not in texts and not setup.is_practice:
            raise definition.fault(
                tr("It defines {name}, but no cell has <!-- exercise: {name} -->.", name=name)
            )
        title, marks = title_and_marks(texts[name]) if name in texts else (name, 0)
        bans = _bans(texts[name]) if name in texts else []
        others = [cell for cell in cells if cell not in defining and cell.binds(name)]
        solution = _solution(name, others, definition, setup)
        if any(task.solution is solution for task in tasks.values()):
            raise solution.fault(tr("It solves two exercises. Give each a cell of its own."))
        tasks[name] = Task(
            name, title, marks, bans, texts.get(name, definition), solution, definition
        )
    for cell in cells:
        _check_strays(cell, tasks, setup)
    return dict(sorted(tasks.items(), key=lambda item: item[1].solution.number))


def _solution(
    name: str, cells: list[SourceCell], definition: SourceCell, setup: LabStatement
) -> SourceCell:
    marked = [cell for cell in cells if has_solution(cell.text)]
    if not marked:
        blamed = cells[0] if cells else definition
        raise blamed.fault(
            tr(
                "It needs a solution of {name}, inside # BEGIN SOLUTION and # END SOLUTION.",
                name=name,
            )
        )
    if extra := [one for one in (marked if setup.is_practice else cells) if one is not marked[0]]:
        raise extra[0].fault(
            tr("It defines {name} too, beside cell {n}. Keep one.", name=name, n=marked[0].number)
        )
    if marked[0].number <= setup.cell.number:
        raise marked[0].fault(
            tr("It holds a solution, which must come after the cell that sets up the lab.")
        )
    try:
        python_in(blanked(marked[0].text))
    except SyntaxError:
        raise marked[0].fault(
            tr("It is not valid Python once its solution is taken out.")
        ) from None
    if not all(found["code"].strip() for found in SOLUTION.finditer(marked[0].text)):
        raise marked[0].fault(tr("It has nothing between its solution markers."))
    if re.search(rf"\b(student_id|{setup.variable}\.seed)\b", marked[0].text):
        raise marked[0].fault(tr("It depends on the student's id. Use lab.mine for personal data."))
    return marked[0]


def _check_strays(cell: SourceCell, tasks: dict[str, Task], setup: LabStatement) -> None:
    """Refuse a solution, a check or a piece of a definition that belongs to no exercise."""
    if has_solution(cell.text) and all(task.solution is not cell for task in tasks.values()):
        raise cell.fault(
            tr(
                "It has a solution, but no lab.define(...) has its name. See "
                "instructor/exercises.md."
            )
        )
    for call in cell.calls("check", "mine", "passed"):
        name = first_text(call)
        if name and name not in tasks and setup.variable in names_in(call.func):
            raise cell.fault(tr("It names {name!r}, which is not an exercise.", name=name))
    if all(task.definition is not cell for task in tasks.values()):
        calls = cell.calls("define", "mistake", "clue", "examples", "personal")
        groups = [one for step in cell.statements for one in getattr(step, "decorator_list", [])]
        parts = [ast.unparse(node) for node in [*calls, *groups]]
        if any(re.match(r"\w+\.(define|group|mistake|clue|examples|personal)\(", p) for p in parts):
            raise cell.fault(
                tr("It would show students its cases. Move them to the lab.define(...) cell.")
            )


def _bans(cell: SourceCell) -> list[str]:
    lines = [line for line in cell.text.splitlines() if "bans" in dict(TAG.findall(line.lower()))]
    bans = re.findall(r"`([^`]*)`", "".join(lines))
    if lines and not (bans and all(re.fullmatch(r"\w+(\.\w+)*", ban) for ban in bans)):
        raise cell.fault(
            tr("It must list names such as `scipy.spatial` on the line of <!-- bans -->.")
        )
    return bans


def _questions(cells: list[SourceCell]) -> dict[str, WrittenQuestion]:
    asking, answers = _tagged(cells, "question"), _tagged(cells, "answer")
    for name in answers.keys() - asking:
        raise answers[name].fault(
            tr("It is an answer, but no cell has <!-- question: {name} -->.", name=name)
        )
    questions = {}
    for name, cell in asking.items():
        if name not in answers:
            raise cell.fault(
                tr("It needs a cell with <!-- answer: {name} --> and a model answer.", name=name)
            )
        title, marks = title_and_marks(cell)
        model, rubric = model_answer_and_rubric(answers[name], marks)
        ids = [cell.id, answers[name].id]
        questions[f"question {name}"] = WrittenQuestion(title, marks, ids, model, rubric)
    return questions


def _files(folder: Path, cells: list[SourceCell]) -> dict[str, Path]:
    """Return the files that a tag lists, and the pictures that students' text shows."""
    files = {}
    for cell in cells:
        names = re.split(r" *[,，] *", cell.tags["files"]) if "files" in cell.tags else []
        if not cell.is_code and not cell.tags.keys() & {"answer", "instructor"}:
            prose = re.sub(r"(?s)(`+).*?\1", "", cell.text)
            links = [unquote("".join(link)) for link in PICTURE.findall(prose)]
            names += [link for link in links if not re.match(r"\w{2,}:", link)]
        for name in names:
            relative = PureWindowsPath(name)
            path = folder.joinpath(*relative.parts)
            if relative.anchor or ".." in relative.parts or not path.is_file():
                raise cell.fault(
                    tr(
                        "It needs the file {name!r}, in the notebook's folder or below it.",
                        name=name,
                    )
                )
            if path.samefile(cell.path):
                raise cell.fault(tr("It lists the source itself, which holds the solutions."))
            files[relative.as_posix()] = path
    return files
