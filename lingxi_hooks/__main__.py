"""The `lingxi` command. It leaves the project's Python environment before it imports anything."""

from lingxi_hooks import runtime


def main() -> None:
    runtime.isolate("lingxi_hooks")
    from lingxi_hooks.cli.main import main as run_the_command

    run_the_command()


if __name__ == "__main__":
    main()
