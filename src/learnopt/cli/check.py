"""`learnopt check`."""

import json
from pathlib import Path
from typing import Annotated, Any

from learnopt.cli.command import Argument, Exit
from learnopt.cli.messages import RULES_BROKEN, tell
from learnopt.cli.options import Json, OptionsFile
from learnopt.core.options import given_in
from learnopt.io.text import printable, rounded


def check(
    instance: Annotated[Path, Argument(help="The instance's file.")],
    solution: Annotated[Path, Argument(help="A solution, in any format that --output writes.")],
    as_json: Json = False,
    options_file: OptionsFile = None,
    **options: Any,
) -> None:
    """Score a solution, and list every rule that it breaks."""
    from learnopt.api.check import check as check_solution
    from learnopt.api.check import instance_to_check, solution_in

    problem = instance_to_check(instance, given_in(options), options_file)
    given = solution_in(solution, problem)
    objective, violations = found = check_solution(problem, given)
    for note in getattr(given, "notes", ()):
        tell(note)
    if as_json:
        print(json.dumps(found._asdict()))
    else:
        score = "no objective" if objective is None else f"objective {rounded(objective)}"
        verdict = f"rules broken: {len(violations):,}" if violations else "it keeps every rule"
        lines = [f"{solution}: {score}; {verdict}", *(f"  {line}" for line in violations)]
        print(*map(printable, lines), sep="\n")
    raise Exit(RULES_BROKEN if violations else 0)
