"""Several classes answer the questions in the usual way, each against the rest."""

from panelist.validation.questions.kind import Kind

KIND = Kind()
