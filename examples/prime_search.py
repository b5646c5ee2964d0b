"""The twin primes among the million numbers that follow 10^50."""

import modlane

start = 10**50
candidates = range(start + (5 - start) % 6, start + 10**6, 6)  # Twins are 6k - 1 and 6k + 1.
primes = [n for n, prime in zip(candidates, modlane.is_prime(candidates), strict=True) if prime]
upper = modlane.is_prime([n + 2 for n in primes])
twins = [n for n, prime in zip(primes, upper, strict=True) if prime]

assert all(pow(3, n - 1, n) == 1 and pow(3, n + 1, n + 2) == 1 for n in twins)
print(len(twins), "pairs; the first starts at 10^50 +", twins[0] - start)
