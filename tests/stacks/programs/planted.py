"""As planted.c, and with the collector, the GIL and native code. It takes a library that calls MPI,
so that it runs on any Python."""
import ctypes
import fcntl
import gc
import sys
import threading
import time

library = ctypes.CDLL(sys.argv[1])


class Loader:
    def décode_样本(self):
        end = time.thread_time() + 0.3
        while time.thread_time() < end:
            sum(range(20000))  # compute
        yield


def doze():
    time.sleep(0.3)  # doze


def store():
    with open("locked", "w") as held, open("locked") as file:
        fcntl.flock(held, fcntl.LOCK_EX)
        threading.Timer(0.3, held.close).start()
        fcntl.flock(file, fcntl.LOCK_EX)  # store


def collect():
    objects = [[] for _ in range(200000)]
    end = time.thread_time() + 0.3
    while time.thread_time() < end and objects:
        gc.collect()  # collect


def hog(sleep_with_gil=ctypes.PyDLL(None).usleep):
    sleep_with_gil(400000)  # hog


def wait_for_gil():
    sys.setswitchinterval(5)
    threading.Thread(target=hog).start()  # starved


def exchange():
    library.exchange()  # exchange


library.begin()
time.sleep(0.2)
for _ in range(5):
    exchange()  # first
    exchange()  # second
next(Loader().décode_样本())  # computing
doze()  # asleep
store()  # storing
collect()  # collecting
wait_for_gil()
library.compute()  # native
library.end()
