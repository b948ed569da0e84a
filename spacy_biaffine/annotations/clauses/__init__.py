"""Who does what to whom: the clauses of a UD tree."""

from .finding import CLAUSE_FIELDS, Clause, find_clauses
from .tree import Phrase

__all__ = ["CLAUSE_FIELDS", "Clause", "Phrase", "find_clauses"]
