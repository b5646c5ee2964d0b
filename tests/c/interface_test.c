/* The C interface against GMP, and against answers from PARI and Python's cryptography. */
#define _POSIX_C_SOURCE 200809L
#include <gmp.h>
#include <modlane/modlane.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ITEMS = 37, WIDTH = 4 };

static int failures = 0;
static modlane_engine* engine = NULL;
static mp_limb_t a[ITEMS * WIDTH], b[ITEMS * WIDTH], m[ITEMS * WIDTH], r[ITEMS * WIDTH];
static modlane_status statuses[ITEMS];

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(int holds, const char* text, int line) {
  if (holds) return;
  ++failures;
  printf("line %d: %s (last error: %s)\n", line, text, modlane_last_error());
}

static int refused(modlane_status status, const char* cause) {
  return status == MODLANE_REFUSED && strstr(modlane_last_error(), cause) != NULL;
}

static modlane_numbers numbers(const mp_limb_t* limbs, size_t width, size_t count) {
  const modlane_numbers made = {limbs, width, count};
  return made;
}

static modlane_numbers all(const mp_limb_t* limbs) { return numbers(limbs, WIDTH, ITEMS); }

static modlane_results room(size_t width, size_t count) {
  const modlane_results made = {r, width, count, statuses};
  return made;
}

/* Whether r holds a `sign` b, for one modulus or one per item. 'f' is (a + b) * a - b. */
static int agrees(char sign, size_t moduli) {
  int same = 1;
  mpz_t x, y, n, got, want;
  mpz_init(want);
  for (size_t i = 0; i < ITEMS; ++i) {
    int exists = 1;
    mpz_roinit_n(x, a + i * WIDTH, WIDTH);
    mpz_roinit_n(y, b + i * WIDTH, WIDTH);
    mpz_roinit_n(n, m + i % moduli * WIDTH, WIDTH);
    if (sign == '=') mpz_set(want, x);
    if (sign == '+' || sign == 'f') mpz_add(want, x, y);
    if (sign == '-') mpz_sub(want, x, y);
    if (sign == '*') mpz_mul(want, x, y);
    if (sign == '^') mpz_powm(want, x, y, n);
    if (sign == '/') exists = mpz_invert(want, x, n);
    if (sign == 'f') {
      mpz_mul(want, want, x);
      mpz_sub(want, want, y);
    }
    if (!exists) mpz_set_ui(want, 0);
    mpz_mod(want, want, n);
    same &= mpz_cmp(want, mpz_roinit_n(got, r + i * WIDTH, WIDTH)) == 0;
    same &= statuses[i] == (exists ? MODLANE_OK : MODLANE_NO_INVERSE);
  }
  mpz_clear(want);
  return same;
}

static void test_arithmetic(size_t moduli) {
  const modlane_numbers n = numbers(m, WIDTH, moduli);
  const modlane_results out = room(WIDTH, ITEMS);
  CHECK(modlane_reduce(engine, all(a), n, out) == MODLANE_OK && agrees('=', moduli));
  CHECK(modlane_add(engine, all(a), all(b), n, out) == MODLANE_OK && agrees('+', moduli));
  CHECK(modlane_sub(engine, all(a), all(b), n, out) == MODLANE_OK && agrees('-', moduli));
  CHECK(modlane_pow(engine, all(a), all(b), n, out) == MODLANE_OK && agrees('^', moduli));
  memcpy(r, a, sizeof r);
  CHECK(modlane_mul(engine, all(r), all(b), n, out) == MODLANE_OK && agrees('*', moduli));
  CHECK(modlane_pow_vartime(engine, all(a), all(b), n, out) == MODLANE_OK && agrees('^', moduli));
  CHECK(modlane_inv(engine, all(a), n, out) == MODLANE_ITEMS_FAILED && agrees('/', moduli));
  CHECK(strcmp(modlane_last_error(), "item 0: no inverse") == 0);
}

static void test_batches(size_t moduli) {
  const modlane_results out = room(WIDTH, ITEMS);
  modlane_batch* made[7] = {NULL};
  CHECK(modlane_batch_new(engine, all(a), numbers(m, WIDTH, moduli), &made[0]) == MODLANE_OK);
  CHECK(modlane_batch_new(engine, all(b), numbers(m, WIDTH, moduli), &made[1]) == MODLANE_OK);
  CHECK(modlane_batch_add(made[0], made[1], &made[2]) == MODLANE_OK);
  CHECK(modlane_batch_mul(made[2], made[0], &made[3]) == MODLANE_OK);
  CHECK(modlane_batch_sub(made[3], made[1], &made[4]) == MODLANE_OK);
  CHECK(modlane_batch_size(made[4]) == ITEMS);
  CHECK(modlane_batch_read(made[4], out) == MODLANE_OK && agrees('f', moduli));
  CHECK(modlane_batch_pow(made[0], all(b), &made[5]) == MODLANE_OK);
  CHECK(modlane_batch_read(made[5], out) == MODLANE_OK && agrees('^', moduli));
  CHECK(modlane_batch_inv(made[0], &made[6]) == MODLANE_OK);
  CHECK(modlane_batch_read(made[6], out) == MODLANE_ITEMS_FAILED && agrees('/', moduli));
  CHECK(refused(modlane_batch_read(made[0], room(WIDTH, 3)), "count"));
  for (size_t i = 0; i < 7; ++i) modlane_batch_free(made[i]);
}

static void test_formulas(void) {
  const modlane_numbers variables[2] = {all(a), all(b)};
  const modlane_results out = room(WIDTH, ITEMS);
  modlane_formula* formula = NULL;
  CHECK(modlane_formula_new("(a + b) * a - b", &formula) == MODLANE_OK);
  CHECK(modlane_formula_run(engine, formula, variables, 2, all(m), out) == MODLANE_OK);
  CHECK(agrees('f', ITEMS));
  CHECK(refused(modlane_formula_run(engine, formula, variables, 1, all(m), out), "variable"));
  modlane_formula_free(formula);
  CHECK(modlane_formula_new("1 / a", &formula) == MODLANE_OK);
  CHECK(modlane_formula_run(engine, formula, variables, 1, all(m), out) == MODLANE_ITEMS_FAILED);
  CHECK(agrees('/', ITEMS));
  modlane_formula_free(formula);
  CHECK(modlane_formula_new("a +", &formula) == MODLANE_REFUSED && formula == NULL);
}

/* Whether `got` holds the last `count` running totals: of a's sum or product, of a * b's sum, or by
 * Horner's rule for x -> x * a + b. Item 0 is left out, as its a is 0. */
static int runs_to(char sign, const mp_limb_t* got, size_t count) {
  int same = 1;
  mpz_t x, y, n, view, want;
  mpz_init_set_ui(want, sign == '*');
  for (size_t i = 1; i < ITEMS; ++i) {
    mpz_roinit_n(x, a + i * WIDTH, WIDTH);
    mpz_roinit_n(y, b + i * WIDTH, WIDTH);
    if (sign == '+') mpz_add(want, want, x);
    if (sign == '*' || sign == 'h') mpz_mul(want, want, x);
    if (sign == '.') mpz_addmul(want, x, y);
    if (sign == 'h') mpz_add(want, want, y);
    mpz_mod(want, want, mpz_roinit_n(n, m, WIDTH));
    if (i + count < ITEMS) continue;
    same &= mpz_cmp(want, mpz_roinit_n(view, got + (i + count - ITEMS) * WIDTH, WIDTH)) == 0;
  }
  mpz_clear(want);
  return same;
}

static modlane_numbers rest(const mp_limb_t* limbs) {
  return numbers(limbs + WIDTH, WIDTH, ITEMS - 1);
}

static void test_totals(void) {
  const mp_limb_t small[4] = {7, 0, 0, 5};
  const modlane_numbers n = numbers(m, WIDTH, 1), none = numbers(NULL, 1, 0);
  const modlane_numbers seven = numbers(small, 3, 1), five = numbers(small + 3, 1, 1);
  const modlane_results one = room(WIDTH, 1), each = room(WIDTH, ITEMS - 1);
  CHECK(modlane_sum(engine, rest(a), n, one) == MODLANE_OK && runs_to('+', r, 1));
  CHECK(modlane_prod(engine, rest(a), n, one) == MODLANE_OK && runs_to('*', r, 1));
  CHECK(modlane_dot(engine, rest(a), rest(b), n, one) == MODLANE_OK && runs_to('.', r, 1));
  memcpy(r, a + WIDTH, sizeof r - WIDTH * sizeof *r);
  CHECK(modlane_cumprod(engine, numbers(r, WIDTH, ITEMS - 1), n, each) == MODLANE_OK);
  CHECK(runs_to('*', r, ITEMS - 1));

  CHECK(modlane_sum(engine, none, seven, room(1, 1)) == MODLANE_OK && r[0] == 0);
  CHECK(modlane_prod(engine, none, seven, room(1, 1)) == MODLANE_OK && r[0] == 1);
  CHECK(modlane_dot(engine, none, five, seven, room(1, 1)) == MODLANE_OK && r[0] == 0);
  CHECK(modlane_multi_pow(engine, none, five, seven, room(1, 1)) == MODLANE_OK && r[0] == 1);
  const mp_limb_t two_three[2] = {2, 3};
  const modlane_numbers pair = numbers(two_three, 1, 2);
  CHECK(modlane_multi_pow(engine, pair, pair, seven, room(1, 1)) == MODLANE_OK && r[0] == 3);
  CHECK(modlane_multi_pow_vartime(engine, pair, five, seven, room(1, 1)) == MODLANE_OK &&
        r[0] == 6);
  CHECK(modlane_cumprod(engine, none, seven, room(1, 0)) == MODLANE_OK);
  CHECK(modlane_cumprod(engine, five, seven, room(1, 1)) == MODLANE_OK && r[0] == 5);
  CHECK(modlane_dot(engine, five, numbers(small, 1, 4), seven, room(1, 1)) == MODLANE_OK);
  CHECK(r[0] == 4);
  CHECK(modlane_prod(engine, five, numbers(NULL, 0, 1), room(1, 1)) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_MODULUS_IS_ZERO && r[0] == 0);

  CHECK(refused(modlane_sum(engine, all(a), all(m), one), "one modulus"));
  CHECK(refused(modlane_sum(engine, all(a), n, room(WIDTH, ITEMS)), "count of 1"));
  CHECK(refused(modlane_sum(engine, all(a), n, room(1, 1)), "4 limbs"));
  CHECK(refused(modlane_dot(engine, all(a), rest(b), n, one), "36 numbers"));
  CHECK(refused(modlane_cumprod(engine, all(a), n, each), "count"));
}

static void test_number_theory(void) {
  const mp_limb_t x[3] = {2, 3, 4}, n[3] = {7, 7, 10}, pair[2] = {4, 6}, wide[2] = {0, 1};
  const modlane_numbers xs = numbers(x, 1, 3), ns = numbers(n, 1, 3), residues[2] = {xs, ns};
  const modlane_results out = room(1, 3);
  CHECK(modlane_sqrt(engine, xs, ns, out) == MODLANE_ITEMS_FAILED && r[0] == 3 && r[1] == 0);
  CHECK(statuses[1] == MODLANE_NOT_A_SQUARE && statuses[2] == MODLANE_MODULUS_NOT_PRIME);
  CHECK(modlane_jacobi(engine, xs, ns, out) == MODLANE_ITEMS_FAILED);
  CHECK(r[0] == 1 && (int64_t)r[1] == -1 && statuses[2] == MODLANE_MODULUS_IS_EVEN);
  CHECK(modlane_gcd(engine, xs, ns, out) == MODLANE_OK && r[0] == 1 && r[2] == 2);
  CHECK(modlane_crt(engine, residues, numbers(pair, 1, 2), out) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_NO_SOLUTION && r[1] == 7 && r[2] == 4);
  CHECK(modlane_pow_secret_modulus(engine, xs, xs, ns, out) == MODLANE_ITEMS_FAILED);
  CHECK(r[0] == 4 && r[1] == 6 && statuses[2] == MODLANE_MODULUS_IS_EVEN);
  CHECK(modlane_next_prime(engine, xs, out) == MODLANE_OK && r[0] == 3 && r[2] == 5);
  CHECK(modlane_random_primes(engine, 5, 1, out) == MODLANE_OK && r[0] == 23 && r[2] == 23);

  CHECK(refused(modlane_next_prime(engine, numbers(wide, 2, 1), out), "2 limbs") && r[0] == 23);
  CHECK(refused(modlane_random_primes(engine, 65, 0, out), "too narrow"));
  CHECK(refused(modlane_gcd(engine, numbers(x, 1, 1), numbers(n, 1, 1), out), "count"));
}

static void test_batches_across_items(void) {
  const modlane_results one = room(WIDTH, 1), each = room(WIDTH, ITEMS - 1);
  const size_t positions[4] = {ITEMS - 1, 0, ITEMS - 1, ITEMS};
  modlane_batch* made[9] = {NULL};
  CHECK(modlane_batch_new(engine, all(a), numbers(m, WIDTH, 1), &made[0]) == MODLANE_OK);
  CHECK(modlane_batch_new(engine, rest(b), numbers(m, WIDTH, 1), &made[1]) == MODLANE_OK);
  CHECK(modlane_batch_slice(made[0], 1, ITEMS - 1, &made[2]) == MODLANE_OK);
  CHECK(modlane_batch_sum(made[2], one) == MODLANE_OK && runs_to('+', r, 1));
  CHECK(modlane_batch_prod(made[2], one) == MODLANE_OK && runs_to('*', r, 1));
  CHECK(modlane_batch_dot(made[2], made[1], one) == MODLANE_OK && runs_to('.', r, 1));
  CHECK(modlane_batch_cumprod(made[2], &made[3]) == MODLANE_OK);
  CHECK(modlane_batch_read(made[3], each) == MODLANE_OK && runs_to('*', r, ITEMS - 1));

  /* Item 0 has no inverse, and takes that with it. */
  CHECK(modlane_batch_inv(made[0], &made[4]) == MODLANE_OK);
  CHECK(modlane_batch_gather(made[4], positions, 3, &made[5]) == MODLANE_OK);
  CHECK(modlane_batch_inv(made[5], &made[6]) == MODLANE_OK);
  CHECK(modlane_batch_read(made[6], room(WIDTH, 3)) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_NO_INVERSE);
  CHECK(memcmp(r + 2 * WIDTH, a + (ITEMS - 1) * WIDTH, WIDTH * sizeof *r) == 0);
  CHECK(modlane_batch_sum(made[6], one) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_NO_INVERSE && r[0] == 0);
  CHECK(strcmp(modlane_last_error(), "no inverse") == 0);

  CHECK(refused(modlane_batch_slice(made[0], 1, ITEMS, &made[7]), "end") && made[7] == NULL);
  CHECK(refused(modlane_batch_gather(made[0], positions, 4, &made[7]), "no item 37"));
  CHECK(refused(modlane_batch_gather(made[0], NULL, 1, &made[7]), "null"));
  CHECK(modlane_batch_gather(made[0], NULL, 0, &made[7]) == MODLANE_OK);
  CHECK(modlane_batch_prod(made[7], one) == MODLANE_OK && r[0] == 1);
  CHECK(modlane_batch_new(engine, all(a), all(m), &made[8]) == MODLANE_OK);
  CHECK(refused(modlane_batch_sum(made[8], one), "one modulus"));
  for (size_t i = 0; i < 9; ++i) modlane_batch_free(made[i]);
}

/* Items are the maps x -> x * a + b, whose composition does not commute. */
static void test_folds_of_pairs(void) {
  static mp_limb_t s[ITEMS * WIDTH];
  const char* const texts[2] = {"a1 * b1", "a2 * b1 + b2"};
  const mp_limb_t unit[2] = {1, 0};
  const modlane_numbers n = numbers(m, WIDTH, 1), parts[2] = {rest(a), rest(b)};
  const modlane_numbers identity[2] = {numbers(unit, 1, 1), numbers(unit + 1, 1, 1)};
  const modlane_numbers first[2] = {numbers(a + WIDTH, WIDTH, 1), numbers(b + WIDTH, WIDTH, 1)};
  const modlane_numbers later[2] = {numbers(a + 2 * WIDTH, WIDTH, ITEMS - 2),
                                    numbers(b + 2 * WIDTH, WIDTH, ITEMS - 2)};
  const modlane_numbers none[2] = {numbers(NULL, 1, 0), numbers(NULL, 1, 0)};
  const modlane_results one[2] = {room(WIDTH, 1), {s, WIDTH, 1, NULL}};
  const modlane_results each[2] = {room(WIDTH, ITEMS - 1), {s, WIDTH, ITEMS - 1, NULL}};
  modlane_combiner* compose = NULL;
  modlane_batch* made[4] = {NULL};
  CHECK(modlane_combiner_new(texts, 2, &compose) == MODLANE_OK);
  CHECK(modlane_fold(engine, compose, later, 2, first, n, one) == MODLANE_OK);
  CHECK(runs_to('*', r, 1) && runs_to('h', s, 1));
  CHECK(modlane_scan(engine, compose, parts, 2, n, each) == MODLANE_OK);
  CHECK(runs_to('*', r, ITEMS - 1) && runs_to('h', s, ITEMS - 1));
  CHECK(modlane_fold(engine, compose, none, 2, identity, n, one) == MODLANE_OK);
  CHECK(r[0] == 1 && s[0] == 0);
  CHECK(refused(modlane_fold(engine, compose, none, 2, NULL, n, one), "initial"));
  CHECK(refused(modlane_fold(engine, compose, parts, 1, NULL, n, one), "part"));
  CHECK(refused(modlane_scan(engine, compose, parts, 2, n, one), "count of 36"));
  CHECK(refused(modlane_scan(engine, compose, parts, 2, n, NULL), "null"));

  CHECK(modlane_batch_new(engine, parts[0], n, &made[0]) == MODLANE_OK);
  CHECK(modlane_batch_new(engine, parts[1], n, &made[1]) == MODLANE_OK);
  CHECK(modlane_batch_fold(compose, made, 2, NULL, one) == MODLANE_OK);
  CHECK(runs_to('*', r, 1) && runs_to('h', s, 1));
  CHECK(refused(modlane_batch_scan(compose, made, 1, made + 2), "part") && made[2] == NULL);
  CHECK(modlane_batch_scan(compose, made, 2, made + 2) == MODLANE_OK);
  CHECK(modlane_batch_read(made[3], each[0]) == MODLANE_OK && runs_to('h', r, ITEMS - 1));
  for (size_t i = 0; i < 4; ++i) modlane_batch_free(made[i]);
  modlane_combiner_free(compose);
}

static void test_combiners(void) {
  const char* const texts[6] = {"x * y / (x + y)", "a^b", "a", "a1 + b3", "a2", "a +"};
  const mp_limb_t small[5] = {2, 2, 6, 3, 7};
  const modlane_numbers items = numbers(small, 1, 4), seven = numbers(small + 4, 1, 1);
  const modlane_results each = room(1, 4), one = room(1, 1);
  modlane_combiner* combiner = NULL;
  /* The first two give 1, and 1 + 6 has no inverse. */
  CHECK(modlane_combiner_new(texts, 1, &combiner) == MODLANE_OK);
  CHECK(modlane_scan(engine, combiner, &items, 1, seven, &each) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[3] == MODLANE_NO_INVERSE && r[3] == 0);
  CHECK(statuses[0] == MODLANE_OK && r[0] == 2);
  /* A fold may group all four so that it succeeds, but not the first three. */
  const modlane_numbers three = numbers(small, 1, 3);
  CHECK(modlane_fold(engine, combiner, &three, 1, NULL, seven, &one) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_NO_INVERSE && r[0] == 0);
  modlane_combiner_free(combiner);

  CHECK(refused(modlane_combiner_new(texts + 1, 1, &combiner), "exponent") && combiner == NULL);
  CHECK(refused(modlane_combiner_new(texts + 2, 1, &combiner), "two variables"));
  CHECK(refused(modlane_combiner_new(texts + 3, 2, &combiner), "b3"));
  CHECK(modlane_combiner_new(texts + 5, 1, &combiner) == MODLANE_REFUSED);
  CHECK(refused(modlane_combiner_new(texts, 0, &combiner), "one part"));
}

static void test_edges(void) {
  const mp_limb_t small[4] = {7, 0, 0, 5};
  const modlane_numbers seven = numbers(small, 1, 1);
  modlane_engine* other = engine;
  /* No limbs at all is how GMP holds 0. */
  CHECK(modlane_pow(engine, seven, numbers(NULL, 0, 1), all(m), room(WIDTH, ITEMS)) == MODLANE_OK);
  CHECK(r[WIDTH] == 1);
  CHECK(modlane_reduce(engine, numbers(NULL, 1, 0), seven, room(1, 0)) == MODLANE_OK);
  r[0] = 10;
  CHECK(modlane_reduce(engine, numbers(r, 1, 1), numbers(small, 3, 1), room(1, 1)) == MODLANE_OK);
  CHECK(r[0] == 3);
  CHECK(modlane_reduce(engine, seven, numbers(small + 2, 1, 2), room(1, 2)) ==
        MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_MODULUS_IS_ZERO && r[0] == 0 && statuses[1] == MODLANE_OK);
  CHECK(r[1] == 2);

  CHECK(refused(modlane_engine_new("abacus", 0, &other), "abacus") && other == NULL);
  CHECK(refused(modlane_reduce(NULL, seven, seven, room(1, 1)), "null"));
  CHECK(refused(modlane_reduce(engine, numbers(NULL, 1, 1), seven, room(1, 1)), "null"));
  CHECK(refused(modlane_reduce(engine, seven, seven, room(1, 2)), "count"));
  CHECK(refused(modlane_reduce(engine, seven, seven, room(0, 1)), "width"));
  CHECK(refused(modlane_reduce(engine, all(a), numbers(m, 1, 2), room(1, ITEMS)), "2 numbers"));
  CHECK(refused(modlane_reduce(engine, all(a), all(m), room(1, ITEMS)), "limbs"));
  CHECK(refused(modlane_reduce(engine, numbers(a, SIZE_MAX, 2), seven, room(1, 2)), "too large"));
  CHECK(refused(modlane_modulus("p256", r, 3), "4 limbs"));
}

static void test_factoring(void) {
  const mp_limb_t n[3] = {12, 0, 2305843009213693951u};
  modlane_factors* factors = NULL;
  const modlane_power* powers = NULL;
  size_t count = 0;
  CHECK(modlane_is_prime(engine, numbers(n, 1, 3), room(1, 3)) == MODLANE_OK);
  CHECK(r[0] == 0 && r[1] == 0 && r[2] == 1);
  CHECK(modlane_factor(engine, numbers(n, 1, 3), 0, statuses, &factors) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_NOT_FACTORED);
  CHECK(modlane_factors_get(factors, 0, &powers, &count) == MODLANE_OK && count == 2);
  CHECK(powers[0].base.limbs[0] == 2 && powers[0].exponent == 2 && powers[0].prime);
  CHECK(powers[1].base.limbs[0] == 3 && powers[1].exponent == 1 && powers[1].base.width == 1);
  CHECK(refused(modlane_factors_get(factors, 3, &powers, &count), "item"));
  modlane_factors_free(factors);
}

static void test_ecm(void) {
  const mp_limb_t n[3] = {10007 * 10009, 0, 2305843009213693951u};
  CHECK(modlane_ecm(engine, numbers(n, 1, 3), 300, 100, room(1, 3)) == MODLANE_ITEMS_FAILED);
  CHECK((r[0] == 10007 || r[0] == 10009) && r[1] == 0 && r[2] == 0);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_NOT_FACTORED);
  CHECK(statuses[2] == MODLANE_NOT_FACTORED);
  CHECK(refused(modlane_ecm(engine, numbers(n, 1, 3), 300, 0, room(1, 3)), "curves"));
}

static void test_a_number_too_long_for_the_back_end(void) {
  uint64_t n[2 * 10] = {6};
  modlane_engine* spu = NULL;
  modlane_factors* factors = NULL;
  memset(n + 10, 0xff, 9 * sizeof *n);
  n[19] = 0x7fffffff; /* The prime 2^607 - 1. */
  CHECK(modlane_engine_new("spu", 1, &spu) == MODLANE_OK);
  CHECK(modlane_is_prime(spu, numbers(n, 10, 2), room(1, 2)) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_OPERAND_TOO_LARGE);
  CHECK(modlane_factor(spu, numbers(n, 10, 2), 0, statuses, &factors) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_OPERAND_TOO_LARGE);
  modlane_factors_free(factors);
  modlane_engine_free(spu);
}

static void test_ecdh(void) {
  /* The generator of secp256k1, compressed, and then a string that is no point. */
  const char* x = "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798";
  uint8_t encoded[2 * 33] = {2}, secrets[2 * 32], one = 1;
  const modlane_strings scalar = {&one, 1, 1}, points = {encoded, 33, 2};
  for (size_t i = 0; i < 32; ++i) CHECK(sscanf(x + 2 * i, "%2hhx", &encoded[1 + i]) == 1);
  memset(secrets, 1, sizeof secrets);
  CHECK(modlane_ecdh(engine, "secp256k1", scalar, points, secrets, 64, statuses) ==
        MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && memcmp(secrets, encoded + 1, 32) == 0);
  CHECK(statuses[1] == MODLANE_BAD_POINT && memcmp(secrets + 32, encoded + 33, 32) == 0);
  CHECK(refused(modlane_ecdh(engine, "secp256k1", scalar, points, secrets, 63, NULL), "64 bytes"));
}

static modlane_numbers single(const mp_limb_t* limb) { return numbers(limb, 1, 1); }

static int failed(modlane_status status, const char* cause) {
  return status == MODLANE_ITEMS_FAILED && strstr(modlane_last_error(), cause) != NULL;
}

static modlane_status search(mp_limb_t n, const char* method, uint64_t b1, uint64_t b2,
                             uint64_t sigma, double t_level) {
  const modlane_ecm_options options = {method, b1, b2, 0, sigma, t_level};
  return modlane_ecm_search(engine, single(&n), &options, room(1, 1));
}

static void test_ecm_search(void) {
  /* p - 1 = 2 * 3 * 5 * 7 * 11 * 5003, and q + 1 = 4 * 3 * 5 * 47 * 67^2 * 79. */
  const mp_limb_t p = 11556931, q = 1000059419, hard = 1000000411;
  const modlane_ecm_options both = {NULL, 0, 0, 5, 0, 15};
  CHECK(search(p * hard, "p-1", 20, 6000, 3, 0) == MODLANE_OK && r[0] == p);
  CHECK(search(p * hard, "p-1", 20, 1, 3, 0) == MODLANE_ITEMS_FAILED && r[0] == 0);
  CHECK(statuses[0] == MODLANE_NOT_FACTORED);
  CHECK(search(q * hard, "p+1", 4489, 1, 5, 0) == MODLANE_OK && r[0] == q);
  CHECK(search(q * hard, "p-1", 4489, 1, 5, 0) == MODLANE_ITEMS_FAILED);
  CHECK(search(p * hard, NULL, 100, 0, 2, 0) == MODLANE_OK && (r[0] == p || r[0] == hard));
  CHECK(search(p * hard, "ecm", 0, 0, 2, 15) == MODLANE_OK && (r[0] == p || r[0] == hard));

  CHECK(refused(search(15, "rho", 100, 0, 0, 0), "method: 'rho'"));
  CHECK(refused(search(15, NULL, 0, 0, 0, 0), "give b1"));
  CHECK(refused(search(15, NULL, 100, 0, 0, 20), "give b1"));
  CHECK(refused(search(15, NULL, 0, 0, 0, -1), "t-level"));
  CHECK(refused(search(15, NULL, 100, 0, 1, 0), "sigma"));
  CHECK(refused(search(15, NULL, UINT64_MAX, 0, 0, 0), "B1"));
  CHECK(refused(modlane_ecm_search(engine, single(&p), &both, room(1, 1)), "give b1"));
  CHECK(refused(modlane_ecm_search(engine, single(&p), NULL, room(1, 1)), "null"));
}

static const modlane_dlog_options no_options = {{NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0}, 0, 0};

static void test_logarithms_modulo_a_prime(void) {
  /* 2 generates the group modulo p, and 4 half of it. */
  const mp_limb_t p = 1000003, two = 2, four = 4, order = 500001, ends[2] = {1000, 600000};
  const mp_limb_t h[4] = {256632, 1, 2, 0}, wide[2] = {0, 1};
  const modlane_numbers g = single(&four), m1 = single(&p), hs = numbers(h, 1, 4);
  modlane_dlog_options options = no_options;
  CHECK(modlane_dlog(engine, single(&two), numbers(h, 1, 3), m1, NULL, room(1, 3)) == MODLANE_OK);
  CHECK(r[0] == 1554 && r[1] == 0 && r[2] == 1);
  options.order = single(&order);
  CHECK(failed(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "item 2: there is no"));
  CHECK(r[0] == 777 && r[2] == 0 && statuses[1] == MODLANE_OK);
  CHECK(statuses[2] == MODLANE_NO_LOGARITHM && statuses[3] == MODLANE_BAD_POINT);
  options.low = single(ends);
  CHECK(refused(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "high"));
  options.high = single(ends + 1);
  CHECK(modlane_dlog(engine, g, single(h), m1, &options, room(1, 1)) == MODLANE_OK);
  CHECK(r[0] == order + 777);
  CHECK(modlane_dlog(engine, g, numbers(NULL, 1, 0), m1, NULL, room(1, 0)) == MODLANE_OK);

  options.order = single(&two);
  CHECK(refused(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "wrong order"));
  options = no_options;
  options.memory = 1;
  CHECK(refused(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "memory"));
  options.high = numbers(wide, 2, 1);
  CHECK(refused(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "2 limbs"));
  CHECK(refused(modlane_dlog(engine, g, hs, g, NULL, room(1, 4)), "not prime"));
  CHECK(refused(modlane_dlog(engine, hs, hs, m1, NULL, room(1, 4)), "g must have a count of 1"));
  CHECK(refused(modlane_dlog(engine, g, hs, m1, NULL, room(1, 3)), "count"));
  CHECK(refused(modlane_dlog(NULL, g, hs, m1, NULL, room(1, 4)), "null"));

  /* Modulo this safe prime the logarithm is 2^50, and the interval is too wide for baby steps. */
  const mp_limb_t safe = 4611686018427394499u, far = 2786926068854369137u,
                  high = (mp_limb_t)1 << 33;
  options = no_options;
  options.high = single(&high);
  options.miss_chance = 0.5;
  CHECK(modlane_dlog(engine, g, single(&far), single(&safe), &options, room(1, 1)) ==
        MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_LOGARITHM_NOT_FOUND);
  options.miss_chance = 1;
  CHECK(refused(modlane_dlog(engine, g, hs, m1, &options, room(1, 4)), "chance"));
}

/* The bytes last until the test ends. */
static modlane_bytes hex(const char* digits) {
  static uint8_t pool[4096];
  static size_t used = 0;
  const modlane_bytes made = {pool + used, strlen(digits) / 2};
  if (used + made.size > sizeof pool) abort();
  for (size_t i = 0; i < made.size; ++i) CHECK(sscanf(digits + 2 * i, "%2hhx", &pool[used++]) == 1);
  return made;
}

static modlane_bytes bytes_of(const char* string) {
  const modlane_bytes made = {(const uint8_t*)string, strlen(string)};
  return made;
}

static modlane_list list(const modlane_bytes* items, size_t count) {
  const modlane_list made = {items, count};
  return made;
}

static const modlane_list nothing = {NULL, 0};

static int has(const modlane_output* output, size_t item, modlane_bytes want) {
  const modlane_list got = modlane_output_list(output);
  return item < got.count && got.items[item].bytes != NULL && got.items[item].size == want.size &&
         memcmp(got.items[item].bytes, want.bytes, want.size) == 0;
}

static int lacks(const modlane_output* output, size_t item) {
  const modlane_list got = modlane_output_list(output);
  return item < got.count && got.items[item].bytes == NULL && got.items[item].size == 0;
}

/* 0x1234567 times the generator of P-256. */
#define POINT_X "088bb9ff22ab291a74c86fc677ba897baadee370cc6129b82d170ba3fc26415c"
#define POINT_Y "442da9a716067956d91eaa02b93ad409490e87cd5e758ea6a331a1deb75ba846"

static void test_logarithms_on_named_curves(void) {
  const mp_limb_t ends[2] = {0x1230000, 0x1240000};
  const modlane_bytes points[5] = {
      hex("02" POINT_X), hex("04" POINT_X POINT_Y), hex("04" POINT_X POINT_X), hex("03" POINT_X),
      hex("5866666666666666666666666666666666666666666666666666666666666666")};
  const modlane_list four = list(points, 4);
  modlane_dlog_options options = no_options;
  options.low = single(ends);
  options.high = single(ends + 1);
  CHECK(failed(modlane_dlog_named(engine, "p256", four, &options, room(1, 4)), "not on the curve"));
  CHECK(r[0] == 0x1234567 && r[1] == 0x1234567 && r[2] == 0 && r[3] == 0);
  CHECK(statuses[2] == MODLANE_BAD_POINT && statuses[3] == MODLANE_NO_LOGARITHM);
  options.low.count = 0;
  CHECK(modlane_dlog_named(engine, "ed25519", list(points + 4, 1), &options, room(1, 1)) ==
        MODLANE_OK);
  CHECK(r[0] == 1);
  CHECK(refused(modlane_dlog_named(engine, "p256", four, NULL, room(1, 4)), "4 limbs"));
  CHECK(refused(modlane_dlog_named(engine, "p255", four, &options, room(1, 4)), "p255"));
  CHECK(refused(modlane_dlog_named(engine, NULL, four, &options, room(1, 4)), "null"));
  CHECK(refused(modlane_dlog_named(engine, "p256", four, &options, room(1, 3)), "count"));
}

/* `values` are p, a, b, x and y. */
static modlane_curve curve_of(const char* form, const mp_limb_t* values) {
  const modlane_curve made = {form,
                              single(values),
                              single(values + 1),
                              single(values + 2),
                              single(values + 3),
                              single(values + 4)};
  return made;
}

static void test_logarithms_on_other_curves(void) {
  const mp_limb_t weierstrass[5] = {1000003, 2, 3, 17175, 289954};
  const mp_limb_t montgomery[5] = {1000003, 6, 1, 2, 172711},
                  edwards[5] = {1000003, 1, 2, 2, 214563};
  const mp_limb_t x[5] = {372583, 1000003, 1, 824943, 53706}, y[5] = {960270, 0, 1, 774331, 634015};
  const modlane_numbers xs = numbers(x, 1, 3), ys = numbers(y, 1, 3), no_y = numbers(NULL, 0, 0);
  const modlane_results out = room(1, 1);
  modlane_curve curve = curve_of(NULL, weierstrass);
  CHECK(failed(modlane_dlog_curve(engine, &curve, xs, ys, NULL, room(1, 3)), "not on the curve"));
  CHECK(r[0] == 54321 && r[1] == 0 && statuses[1] == MODLANE_OK);
  CHECK(statuses[2] == MODLANE_BAD_POINT);
  CHECK(refused(modlane_dlog_curve(engine, &curve, xs, no_y, NULL, room(1, 3)), "Montgomery"));
  curve.y = single(x);
  CHECK(refused(modlane_dlog_curve(engine, &curve, xs, ys, NULL, room(1, 3)), "not on the curve"));
  CHECK(refused(modlane_dlog_curve(engine, NULL, xs, ys, NULL, room(1, 3)), "null"));
  curve.form = "hessian";
  CHECK(refused(modlane_dlog_curve(engine, &curve, xs, ys, NULL, room(1, 3)), "form"));

  curve = curve_of("edwards", edwards);
  CHECK(modlane_dlog_curve(engine, &curve, single(x + 4), single(y + 4), NULL, out) == MODLANE_OK);
  CHECK(r[0] == 99);
  /* The target is -4321 times the base, whose order is 1000004. */
  curve = curve_of("montgomery", montgomery);
  CHECK(modlane_dlog_curve(engine, &curve, single(x + 3), single(y + 3), NULL, out) == MODLANE_OK);
  CHECK(r[0] == 1000004 - 4321);
  CHECK(modlane_dlog_curve(engine, &curve, single(x + 3), no_y, NULL, out) == MODLANE_OK);
  CHECK(r[0] == 4321);
  curve.y = no_y;
  CHECK(modlane_dlog_curve(engine, &curve, single(x + 3), single(y + 3), NULL, out) == MODLANE_OK);
  CHECK(r[0] == 4321);

  /* No order is searched for in so large a field. */
  const mp_limb_t small[5] = {0, 0, 3, 1, 2}, minus_two[4] = {m[0] - 2, m[1], m[2], m[3]};
  curve = curve_of(NULL, small);
  curve.p = numbers(m, WIDTH, 1);
  CHECK(failed(modlane_dlog_curve(engine, &curve, curve.x, numbers(minus_two, WIDTH, 1), NULL,
                                  room(WIDTH + 1, 1)),
               "give an interval"));
  CHECK(statuses[0] == MODLANE_OUT_OF_REACH);
}

typedef struct {
  char path[16];
} file;

static file file_with(const char* contents) {
  file made = {"key-XXXXXX"};
  const int descriptor = mkstemp(made.path);
  CHECK(write(descriptor, contents, strlen(contents)) == (ssize_t)strlen(contents));
  close(descriptor);
  return made;
}

static void test_keys(void) {
  const modlane_bytes scalar =
      hex("0000000000000000000000000000000000000000000000000000000001234567");
  const modlane_bytes scalars[2] = {scalar, hex("00")};
  const file stored =
      file_with("0000000000000000000000000000000000000000000000000000000001234567\n");
  modlane_output *key = NULL, *points = NULL;
  CHECK(modlane_read_private_key(stored.path, "p256", &key) == MODLANE_OK && has(key, 0, scalar));
  CHECK(modlane_public_keys(engine, "p256", modlane_output_list(key), 0, NULL, &points) ==
        MODLANE_OK);
  CHECK(has(points, 0, hex("04" POINT_X POINT_Y)));
  modlane_output_free(points);
  modlane_output_free(key);
  CHECK(modlane_public_keys(engine, "p256", list(scalars, 2), MODLANE_COMPRESSED, statuses,
                            &points) == MODLANE_ITEMS_FAILED);
  CHECK(has(points, 0, hex("02" POINT_X)) && lacks(points, 1));
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_BAD_SCALAR);
  modlane_output_free(points);

  CHECK(refused(modlane_public_keys(engine, "p256", nothing, MODLANE_RAW, NULL, &points), "flag"));
  CHECK(points == NULL && modlane_output_list(points).count == 0);
  CHECK(refused(modlane_read_private_key(stored.path, NULL, &key), "null") && key == NULL);
  remove(stored.path);
  CHECK(refused(modlane_read_private_key(stored.path, "p256", &key), "No such file"));
}

#define SECOND_R "a67049b7a7911705e2ca920b85dd195292ee98970a767e10999ed2ea91343d85"

static void test_signatures(void) {
  uint8_t ones[32], twos[32];
  const modlane_bytes scalar = hex("01234567"), point = hex("02" POINT_X), null = {NULL, 1};
  const modlane_bytes digests[3] = {{ones, 32}, {twos, 32}, {twos, 31}};
  const modlane_bytes der[2] = {
      hex("304402204b7a3e8feb2ab39502210d5f70999d0886af448481f920e9969dcaf21f5c3929"
          "022013b62b9a226af02385edf74fbfc6c5e407aad3b530896b0d27cd0ee063959456"),
      hex("3046022100" SECOND_R
          "022100aa95ebfa08eaf61c4d780412128d83551355ee7e4a0a0e82d3fce538571b27b4")};
  const modlane_list key = list(&scalar, 1), signer = list(&point, 1), two = list(digests, 2);
  const modlane_list second = list(digests + 1, 1), good = list(der, 2);
  modlane_output* made = NULL;
  memset(ones, 1, sizeof ones);
  memset(twos, 2, sizeof twos);
  CHECK(failed(modlane_sign(engine, "p256", key, list(digests, 3), 0, statuses, &made), "item 2"));
  CHECK(has(made, 0, der[0]) && has(made, 1, der[1]) && lacks(made, 2));
  CHECK(statuses[1] == MODLANE_OK && statuses[2] == MODLANE_BAD_DIGEST);
  modlane_output_free(made);
  CHECK(modlane_sign(engine, "p256", key, second, MODLANE_RAW | MODLANE_LOW_S, NULL, &made) ==
        MODLANE_OK);
  CHECK(has(made, 0,
            hex(SECOND_R "556a1404f71509e4b287fbeded727caaa9910c2f5d0d90021fbce58aa547fd9d")));
  const modlane_list raw = modlane_output_list(made);
  CHECK(modlane_verify(engine, "p256", signer, second, raw, MODLANE_RAW, NULL) == MODLANE_OK);
  CHECK(modlane_verify(engine, "p256", signer, second, raw, 0, statuses) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_BAD_SIGNATURE);
  modlane_output_free(made);
  CHECK(modlane_verify(engine, "p256", signer, two, good, 0, NULL) == MODLANE_OK);
  CHECK(modlane_verify(engine, "p256", signer, second, good, 0, statuses) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_BAD_SIGNATURE && statuses[1] == MODLANE_OK);
  CHECK(modlane_verify(engine, "p256", key, two, good, 0, statuses) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[1] == MODLANE_BAD_POINT);
  CHECK(modlane_verify(engine, "p256", signer, nothing, nothing, 0, NULL) == MODLANE_OK);

  CHECK(modlane_verify(engine, "p256", signer, two, nothing, 0, NULL) == MODLANE_REFUSED);
  CHECK(modlane_verify(engine, "p256", signer, list(digests, 3), good, 0, NULL) == MODLANE_REFUSED);
  CHECK(
      refused(modlane_verify(engine, "p256", signer, two, good, MODLANE_COMPRESSED, NULL), "flag"));
  CHECK(modlane_verify(engine, "p256", signer, two, good, MODLANE_LOW_S, NULL) ==
        MODLANE_ITEMS_FAILED);
  CHECK(refused(modlane_sign(engine, "x25519", key, two, 0, NULL, &made), "ECDSA") && made == NULL);
  CHECK(refused(modlane_sign(engine, "p256", key, list(&null, 1), 0, NULL, &made), "null"));
  CHECK(refused(modlane_sign(engine, "p256", key, list(NULL, 2), 0, NULL, &made), "null"));
  CHECK(refused(modlane_sign(engine, "p256", key, two, 0, NULL, NULL), "null"));
}

static void test_other_schemes(void) {
  const modlane_bytes one = hex("01"), empty = bytes_of("");
  const modlane_bytes digest = bytes_of("a digest of exactly 32 bytes ...");
  const modlane_bytes g = hex("0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798");
  modlane_output *made = NULL, *found = NULL;
  CHECK(modlane_sign(engine, "secp256k1", list(&one, 1), list(&digest, 1), MODLANE_RECOVERABLE,
                     NULL, &made) == MODLANE_OK);
  CHECK(modlane_recover(engine, "secp256k1", list(&digest, 1), modlane_output_list(made),
                        MODLANE_COMPRESSED, NULL, &found) == MODLANE_OK);
  CHECK(has(found, 0, g));
  modlane_output_free(made);
  modlane_output_free(found);

  /* Signatures of "" by the key 1, and by the Ed25519 key whose bytes are all 0. */
  const modlane_bytes messages[2] = {empty, one}, x = {g.bytes + 1, 32};
  const modlane_bytes schnorr =
      hex("c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5"
          "00a9841e0c9357e8e602df3cafc6cabd7bf77bc85793d52c6e2c1f7a36142f3d");
  const modlane_bytes key = hex("3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29");
  const modlane_bytes eddsa =
      hex("8f895b3cafe2c9506039d0e2a66382568004674fe8d237785092e40d6aaf483e"
          "4fc60168705f31f101596138ce21aa357c0d32a064f423dc3ee4aa3abf53f803");
  CHECK(modlane_verify_bip340(engine, list(&x, 1), list(messages, 2), list(&schnorr, 1),
                              statuses) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_BAD_SIGNATURE);
  CHECK(modlane_verify_ed25519(engine, list(&key, 1), list(messages, 2), list(&eddsa, 1),
                               statuses) == MODLANE_ITEMS_FAILED);
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_BAD_SIGNATURE);

  CHECK(modlane_hash_to_curve(engine, "ristretto255", bytes_of("tag"), list(&empty, 1), 0, NULL,
                              &made) == MODLANE_OK);
  CHECK(has(made, 0, hex("50c86edf28138af1cd42b1f6162a49f5d2017ba4f9cd2c42c14a2e4f6476982e")));
  modlane_output_free(made);
  CHECK(
      refused(modlane_hash_to_curve(engine, "p256", empty, list(&one, 1), 0, NULL, &made), "tag"));
}

/* "hello" in HPKE with AES-256-GCM and the info "app", to the X25519 key whose bytes are all 7. */
#define HELLO                                                        \
  "512711a045e18dd8f3378154e818fe96affac04068c8ad765bcfddd93a200729" \
  "b5a78aad424d36187f9debe00d2cc749d44b46782a"

static void test_messages(void) {
  const file newer = file_with("0808080808080808080808080808080808080808080808080808080808080808");
  const file older = file_with("0707070707070707070707070707070707070707070707070707070707070707");
  const file point = file_with("13be4feaeaf204c7fd3358fc9c00721881d174278128227ec674f37f7fe97b6d");
  const modlane_option options[7] = {{"key", point.path},   {"format", "hpke"}, {"curve", "x25519"},
                                     {"aead", "aes256gcm"}, {"info", "app"},    {"key", newer.path},
                                     {"key", older.path}};
  const modlane_option bad[3] = {{"colour", "red"}, {"aead", "des"}, {"key", NULL}};
  const modlane_bytes known[2] = {hex(HELLO), hex(HELLO "00")};
  const modlane_bytes texts[3] = {bytes_of("one"), bytes_of(""), bytes_of("three")};
  const modlane_list three = list(texts, 3), first = list(texts, 1);
  modlane_encryptor* encryptor = NULL;
  modlane_decryptor* decryptor = NULL;
  modlane_output *sealed = NULL, *opened = NULL;
  CHECK(modlane_encryptor_new(options, 5, &encryptor) == MODLANE_OK);
  CHECK(modlane_decryptor_new(options + 1, 6, &decryptor) == MODLANE_OK);
  CHECK(failed(
      modlane_decrypt(engine, decryptor, list(known, 2), nothing, nothing, statuses, &opened),
      "item 1: decryption failed"));
  CHECK(has(opened, 0, bytes_of("hello")) && lacks(opened, 1));
  CHECK(statuses[0] == MODLANE_OK && statuses[1] == MODLANE_NOT_DECRYPTED);
  modlane_output_free(opened);

  CHECK(modlane_encrypt(engine, encryptor, three, three, first, NULL, &sealed) == MODLANE_OK);
  const modlane_list messages = modlane_output_list(sealed);
  CHECK(modlane_decrypt(engine, decryptor, messages, three, first, NULL, &opened) == MODLANE_OK);
  for (size_t i = 0; i < 3; ++i) CHECK(has(opened, i, texts[i]));
  modlane_output_free(opened);
  CHECK(
      failed(modlane_decrypt(engine, decryptor, messages, first, first, NULL, &opened), "item 1"));
  modlane_output_free(opened);
  CHECK(
      failed(modlane_decrypt(engine, decryptor, messages, three, three, NULL, &opened), "item 1"));
  modlane_output_free(opened);
  CHECK(modlane_decrypt(engine, decryptor, nothing, first, first, NULL, &opened) == MODLANE_OK);
  modlane_output_free(opened);

  CHECK(refused(modlane_decrypt(engine, decryptor, first, three, nothing, NULL, &opened), "AAD"));
  CHECK(refused(modlane_encrypt(engine, encryptor, first, nothing, three, NULL, &opened), "info"));
  CHECK(refused(modlane_decrypt(engine, NULL, messages, nothing, nothing, NULL, &opened), "null"));
  modlane_output_free(sealed);
  modlane_encryptor_free(encryptor);
  modlane_decryptor_free(decryptor);
  CHECK(refused(modlane_encryptor_new(options, 6, &encryptor), "one key") && encryptor == NULL);
  CHECK(refused(modlane_decryptor_new(NULL, 0, &decryptor), "\"key\"") && decryptor == NULL);
  CHECK(refused(modlane_decryptor_new(options + 5, 1, &decryptor), "format"));
  CHECK(refused(modlane_decryptor_new(bad, 1, &decryptor), "'colour'"));
  CHECK(refused(modlane_decryptor_new(bad + 1, 1, &decryptor), "aead: 'des'"));
  CHECK(refused(modlane_decryptor_new(bad + 2, 1, &decryptor), "key: a pointer is null"));
  remove(newer.path);
  remove(older.path);
  remove(point.path);
}

#define KEYSET(type, value)                                                  \
  "{\"primaryKeyId\": 7, \"key\": [{\"keyId\": 7, \"status\": \"ENABLED\", " \
  "\"outputPrefixType\": \"TINK\", \"keyData\": {\"value\": \"" value        \
  "\", "                                                                     \
  "\"typeUrl\": \"type.googleapis.com/google.crypto.tink." type "\"}}]}"

static void test_keysets(void) {
  const file secret =
      file_with(KEYSET("HpkePrivateKey",
                       "EioSBggBEAEYAhogE75P6uryBMf9M1j8nAByGIHRdCeBKCJ+xnTzf3/pe20a"
                       "IAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH"));
  const file shown = file_with(
      KEYSET("HpkePublicKey", "EgYIARABGAIaIBO+T+rq8gTH/TNY/JwAchiB0XQngSgifsZ0839/6Xtt"));
  const file point =
      file_with("0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798");
  const modlane_option options[3] = {{"key", secret.path}, {"info", "app"}, {"key", shown.path}};
  const modlane_option eciespy[2] = {{"key", point.path}, {"format", "eciespy"}};
  const modlane_bytes hello = bytes_of("hello"), prefixed = hex("0100000007" HELLO);
  const modlane_list plain = list(&hello, 1);
  modlane_encryptor* encryptor = NULL;
  modlane_decryptor* decryptor = NULL;
  modlane_output *sealed = NULL, *opened = NULL;
  CHECK(modlane_decryptor_new(options, 2, &decryptor) == MODLANE_OK);
  CHECK(modlane_encryptor_new(options + 1, 2, &encryptor) == MODLANE_OK);
  CHECK(modlane_encrypt(engine, encryptor, plain, nothing, nothing, NULL, &sealed) == MODLANE_OK);
  const modlane_list messages[2] = {list(&prefixed, 1), modlane_output_list(sealed)};
  for (size_t i = 0; i < 2; ++i) {
    CHECK(modlane_decrypt(engine, decryptor, messages[i], nothing, nothing, NULL, &opened) ==
          MODLANE_OK);
    CHECK(has(opened, 0, hello));
    modlane_output_free(opened);
  }
  modlane_output_free(sealed);
  modlane_encryptor_free(encryptor);
  modlane_decryptor_free(decryptor);
  CHECK(refused(modlane_encryptor_new(options, 1, &encryptor), "private key"));
  CHECK(refused(modlane_decryptor_new(options + 2, 1, &decryptor), "public key"));

  /* eciespy's format has no AAD. */
  CHECK(modlane_encryptor_new(eciespy, 2, &encryptor) == MODLANE_OK);
  CHECK(
      failed(modlane_encrypt(engine, encryptor, plain, plain, nothing, statuses, &sealed), "AAD"));
  CHECK(statuses[0] == MODLANE_NOT_ENCRYPTED && lacks(sealed, 0));
  modlane_output_free(sealed);
  modlane_encryptor_free(encryptor);
  remove(secret.path);
  remove(shown.path);
  remove(point.path);
}

int main(void) {
  mp_limb_t state = 1;
  CHECK(modlane_wipe_what_openssl_frees() == 1);
  CHECK(modlane_wipe_what_openssl_frees() == 0);
  for (size_t i = 0; i < ITEMS * WIDTH; ++i) {
    mp_limb_t* const arrays[3] = {a, b, m};
    for (size_t k = 0; k < 3; ++k) {
      state = state * 6364136223846793005u + 1442695040888963407u;
      arrays[k][i] = state ^ state >> 32;
    }
  }
  memset(a, 0, WIDTH * sizeof *a);
  CHECK(modlane_modulus("2^256-189", m, WIDTH) == MODLANE_OK && m[0] + 189 == 0);
  CHECK(modlane_engine_new(NULL, 0, &engine) == MODLANE_OK);

  test_arithmetic(1);
  test_arithmetic(ITEMS);
  test_batches(1);
  test_batches(ITEMS);
  test_formulas();
  test_totals();
  test_number_theory();
  test_batches_across_items();
  test_folds_of_pairs();
  test_combiners();
  test_edges();
  test_factoring();
  test_ecm();
  test_a_number_too_long_for_the_back_end();
  test_ecdh();
  test_ecm_search();
  test_logarithms_modulo_a_prime();
  test_logarithms_on_named_curves();
  test_logarithms_on_other_curves();
  test_keys();
  test_signatures();
  test_other_schemes();
  test_messages();
  test_keysets();
  modlane_engine_free(engine);
  return failures != 0;
}
