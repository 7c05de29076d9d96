"""``python -m formbook``."""

from formbook.cli import main

if __name__ == "__main__":
    main()
