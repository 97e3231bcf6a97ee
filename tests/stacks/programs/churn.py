"""usage: churn.py SECONDS
Runs churn.cpp beside threads that make and drop Python's frames, code objects and threads."""
import ctypes
import faulthandler
import sys
import threading
import time

library = ctypes.CDLL("./churn.so")
library.begin()
end = time.monotonic() + float(sys.argv[1])
faulthandler.dump_traceback_later(float(sys.argv[1]) + 50, exit=True)


def descend(depth):
    if depth == 0:
        raise KeyError
    yield from descend(depth - 1)


def make_frames(number):
    exec(f"def f{number}(n):\n    return n and f{number}(n - 1)\nf{number}({number % 300})", {})
    try:
        list(descend(number % 250))
    except KeyError:
        pass


def make_threads():
    number = 0
    while time.monotonic() < end:
        number += 1
        thread = threading.Thread(target=make_frames, args=(number,))
        thread.start()
        make_frames(number)
        thread.join()


others = threading.Thread(target=make_threads)
others.start()
rounds = 0
while time.monotonic() < end:
    library.churn()
    make_frames(rounds)
    rounds += 1
others.join()
library.end()
print(rounds, "rounds")
