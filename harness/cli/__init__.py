"""The `ascend-verify` command. Imports are lazy, so that `--help` and `products` are instant."""

import sys
from collections.abc import Sequence
from io import TextIOWrapper

lazy from rich.console import Console

from harness.cli.arguments import parse_arguments
lazy from harness.cli import commands
lazy from harness.cli.products import print_products
lazy from harness.regression.file import locate
lazy from harness.report import EXIT_STATUS, Report, Reported
lazy from harness.reporting.files import Files
lazy from harness.terminal import describe_report

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # findings quote source lines, in any language
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = vars(parse_arguments(argv))
    command = arguments.pop("command")

    if command == "products":
        try:
            print_products()
        except Exception as error:
            print(f"error[internal-error]: {type(error).__name__}: {error}")
            return 2
        return 0

    checks = command == "check"
    files = Files.take_from(arguments, locate(arguments.pop("failures")) if checks else None)
    if checks:
        arguments["files"] = files
    try:
        report: Report = getattr(commands, command)(**arguments)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        report = Report(findings=[Reported.of_exception(error)])
    files.write(report)
    Console(soft_wrap=True).print(describe_report(report))
    return EXIT_STATUS[report.verdict]
