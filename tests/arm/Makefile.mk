EXTRA_DIST += tests/arm/cc tests/arm/emulate.c tests/arm/wrap
