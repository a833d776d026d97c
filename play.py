"""Play Crazy Eights or Old Maid against trained agents, in the browser or in the terminal."""

import sys


def main() -> None:
    try:
        from cardnight import commandline
        from cardnight.table import command
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install first: pip install -c constraints.txt -e .")
    except ImportError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    parser = commandline.new_parser(__doc__, command.add_arguments)
    commandline.run(lambda: command.play(parser.parse_args()))


if __name__ == "__main__":
    main()
