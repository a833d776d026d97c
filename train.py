"""Train an agent with MaskablePPO, and score it against the rule bots."""

import sys


def main() -> None:
    try:
        from cardnight import commandline
        from cardnight.training import command
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install first: pip install -c constraints.txt -e .")
    except ImportError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    parser = commandline.new_parser(__doc__, command.add_arguments)
    commandline.run(lambda: command.run(parser.parse_args()))


if __name__ == "__main__":
    main()
