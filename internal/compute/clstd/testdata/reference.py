"""Writes exact values of the maths functions, with mpmath:

    python3 reference.py 24 > reference.txt

The argument is the number of points for each function. A line holds the name, two
operands and the result, as doubles. Every other point has operands that are floats.
"""
import random
import struct
import sys

from mpmath import mp, mpf

mp.prec = 1400
random.seed(1)


def magnitude(low, high):
    return 2 ** random.uniform(low, high)


def signed(x):
    return random.choice([x, -x])


def anywhere():
    return signed(random.choice([magnitude(-1070, 1023), magnitude(-140, 127), magnitude(-4, 5), magnitude(0, 60)]))


def near(x):
    return float(x) * (1 + signed(magnitude(-54, -2)))


def angle():
    return random.choice([anywhere(), signed(near(mp.pi / 2 * int(magnitude(0, 45)))), float(mp.pi / 2 * int(magnitude(0, 45)))])


def turns():
    return random.choice([anywhere(), signed(near(random.randint(1, 9) / 2))])


def unit():
    return signed(random.choice([random.random(), 1 - magnitude(-53, -1), magnitude(-200, 0)]))


def positive():
    return random.choice([abs(anywhere()), near(1)])


def upto(limit):
    return lambda: signed(random.choice([limit * random.random(), limit * (1 - magnitude(-14, -4)), magnitude(-60, 3)]))


def power():
    x = positive()
    return x, upto(700)() / float(mp.log(x) or 1)


unary = {
    "acos": (mp.acos, unit), "acospi": (lambda x: mp.acos(x) / mp.pi, unit),
    "asin": (mp.asin, unit), "asinpi": (lambda x: mp.asin(x) / mp.pi, unit),
    "atan": (mp.atan, anywhere), "atanpi": (lambda x: mp.atan(x) / mp.pi, anywhere),
    "acosh": (mp.acosh, lambda: 1 + abs(anywhere())), "asinh": (mp.asinh, anywhere), "atanh": (mp.atanh, unit),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), anywhere), "rsqrt": (lambda x: 1 / mp.sqrt(x), positive),
    "sin": (mp.sin, angle), "cos": (mp.cos, angle), "tan": (mp.tan, angle),
    "sinpi": (mp.sinpi, turns), "cospi": (mp.cospi, turns), "tanpi": (lambda x: mp.sinpi(x) / mp.cospi(x), turns),
    "sinh": (mp.sinh, upto(710.47)), "cosh": (mp.cosh, upto(710.47)), "tanh": (mp.tanh, upto(20)),
    "erf": (mp.erf, upto(6)), "erfc": (mp.erfc, upto(27)), "tgamma": (mp.gamma, upto(171.6)),
    "exp": (mp.exp, upto(709.78)), "exp2": (lambda x: 2 ** x, upto(1074)), "exp10": (lambda x: 10 ** x, upto(320)),
    "expm1": (mp.expm1, upto(709.78)), "log1p": (mp.log1p, lambda: random.choice([unit(), positive()])),
    "log": (mp.log, positive), "log2": (lambda x: mp.log(x, 2), positive), "log10": (mp.log10, positive),
}
functions = {name: (lambda x, _, f=f: f(x), lambda pick=pick: (pick(), 0.0)) for name, (f, pick) in unary.items()}
functions |= {
    "atan2": (mp.atan2, lambda: (anywhere(), anywhere())),
    "atan2pi": (lambda y, x: mp.atan2(y, x) / mp.pi, lambda: (anywhere(), anywhere())),
    "hypot": (mp.hypot, lambda: (anywhere(), anywhere())),
    "pow": (mp.power, power),
    "pown": (mp.power, lambda: (signed(near(1)), float(int(signed(magnitude(0, 11)))))),
    "rootn": (lambda x, n: x ** (1 / n), lambda: (positive(), float(int(signed(magnitude(0, 11)))))),
}

for name, (function, pick) in functions.items():
    written = 0
    while written < int(sys.argv[1]):
        x, y = pick()
        try:
            if written % 2:
                x, y = struct.unpack("<2f", struct.pack("<2f", x, y))
            result = float(function(mpf(x), mpf(y))) if x else None
        except (ArithmeticError, ValueError):
            continue
        if result is not None:
            print(name, repr(x), repr(y), repr(result))
            written += 1
