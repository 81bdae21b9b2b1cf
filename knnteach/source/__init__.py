"""A lab's source: the instructor's notebook, which holds everything that defines the lab."""

from knnteach.source.model import Source, Task, stand_ins
from knnteach.source.reading import find_source, read_source

__all__ = ["Source", "Task", "find_source", "read_source", "stand_ins"]
