"""Work for other processes, which must be able to import it."""

import os


def square(number):
    if number == 3:
        raise ValueError("three is refused")
    if number == 5:
        os._exit(9)
    return number * number


def surroundings(_):
    return os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")
