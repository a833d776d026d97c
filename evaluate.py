"""Score agents against each other, with every deal replayed from every seat."""

import sys


def main() -> None:
    try:
        from cardnight import commandline
        from cardnight.evaluation import command
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install first: pip install -c constraints.txt -e .")
    except ImportError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    parser = commandline.new_parser(__doc__, command.add_arguments)
    commandline.run(lambda: command.evaluate(parser.parse_args()))


if __name__ == "__main__":
    main()
