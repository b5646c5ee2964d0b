/* The C interface, for C99 and later. Link modlane::c, or pkg-config's modlane-c.
 *
 * Handles never change once made, so threads may share them. A function that makes one sets it to
 * NULL if it fails, and each _free takes NULL. No handle needs another to outlive it. */
#ifndef MODLANE_MODLANE_H
#define MODLANE_MODLANE_H

/* NOLINTBEGIN(modernize-*,performance-enum-size) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum modlane_status {
  MODLANE_OK = 0,

  /* What a call returns. modlane_last_error() says more. */
  MODLANE_ITEMS_FAILED = 1, /* The other items have their results. */
  MODLANE_REFUSED = 2,      /* Misuse, or a back end that cannot do the job. */
  MODLANE_NO_MEMORY = 3,
  MODLANE_INTERNAL_ERROR = 4,

  /* Why an item failed. */
  MODLANE_NO_INVERSE = 16,
  MODLANE_MODULUS_IS_ZERO = 17,
  MODLANE_MODULUS_TOO_LARGE = 18, /* Over 8,192 bits. */
  MODLANE_OPERAND_TOO_LARGE = 19, /* Over 1,024 limbs; to test or factor, over 8,192 bits. */
  MODLANE_REDUCTION_DOES_NOT_FIT = 20,
  MODLANE_BAD_EXPONENT = 21, /* In a formula, it is no usable integer. */
  MODLANE_NOT_FACTORED = 22, /* The number is 0, or the effort ran out. */
  MODLANE_BAD_POINT = 23,
  MODLANE_BAD_SCALAR = 24,
  MODLANE_MODULUS_IS_EVEN = 25,
  MODLANE_MODULUS_NOT_PRIME = 26,
  MODLANE_NOT_A_SQUARE = 27,
  MODLANE_NO_SOLUTION = 28,
  MODLANE_NO_LOGARITHM = 29,        /* There is certainly none. */
  MODLANE_LOGARITHM_NOT_FOUND = 30, /* The interval has none, but for the chance of a miss. */
  MODLANE_OUT_OF_REACH = 31,        /* The search needs an order or a shorter interval. */
  MODLANE_BAD_DIGEST = 32,
  MODLANE_BAD_SIGNATURE = 33, /* It is malformed or wrong. */
  MODLANE_NOT_ENCRYPTED = 34, /* Over 1 GiB, or with AAD or info that the format lacks. */
  MODLANE_NOT_DECRYPTED = 35  /* No cause is kept, so that no sender can learn it. */
} modlane_status;

/* Such as "0.1.0". */
const char* modlane_version(void);
/* A few lower-case words. */
const char* modlane_describe(modlane_status status);
/* Why this thread's last call did not return MODLANE_OK. It lasts until the next such call. */
const char* modlane_last_error(void);

/* The same type as GMP's mp_limb_t. */
typedef uint64_t modlane_limb;

/* `count` numbers of `width` limbs each, back to back, least significant limb first, as GMP's mpn
 * functions have them. With a count of 1, all items share the number. A width of 0 means zeros. */
typedef struct modlane_numbers {
  const modlane_limb* limbs;
  size_t width;
  size_t count;
} modlane_numbers;

/* Room for a result per item, at least as wide as the modulus's value. It may be the very array of
 * an operand, but no other overlap is allowed. An item that fails is 0. */
typedef struct modlane_results {
  modlane_limb* limbs;
  size_t width;
  size_t count;
  modlane_status* statuses; /* NULL, or room for `count`. */
} modlane_results;

/* Writes a modulus that is given as a name such as "p256" or an expression such as "2^255-19". */
modlane_status modlane_modulus(const char* text, modlane_limb* limbs, size_t width);

typedef struct modlane_engine modlane_engine;

/* NULL is "auto", and 0 threads is every core. */
modlane_status modlane_engine_new(const char* backend, unsigned threads, modlane_engine** engine);
void modlane_engine_free(modlane_engine* engine);

/* Operands are taken modulo m. Time depends only on m, on widths and on which items fail. */
modlane_status modlane_add(const modlane_engine* engine, modlane_numbers a, modlane_numbers b,
                           modlane_numbers m, modlane_results out);
modlane_status modlane_sub(const modlane_engine* engine, modlane_numbers a, modlane_numbers b,
                           modlane_numbers m, modlane_results out);
modlane_status modlane_mul(const modlane_engine* engine, modlane_numbers a, modlane_numbers b,
                           modlane_numbers m, modlane_results out);
modlane_status modlane_reduce(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                              modlane_results out);
modlane_status modlane_inv(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                           modlane_results out);
modlane_status modlane_pow(const modlane_engine* engine, modlane_numbers a, modlane_numbers e,
                           modlane_numbers m, modlane_results out);
/* For public exponents only. */
modlane_status modlane_pow_vartime(const modlane_engine* engine, modlane_numbers a,
                                   modlane_numbers e, modlane_numbers m, modlane_results out);
/* The time depends only on the length in bits of m, which must be odd. */
modlane_status modlane_pow_secret_modulus(const modlane_engine* engine, modlane_numbers a,
                                          modlane_numbers e, modlane_numbers m,
                                          modlane_results out);

/* Across items, so m has a count of 1. So has the result, which is 0, 1 and 0 for no items. If any
 * item fails, the result fails with its cause. */
modlane_status modlane_sum(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                           modlane_results out);
modlane_status modlane_prod(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                            modlane_results out);
modlane_status modlane_dot(const modlane_engine* engine, modlane_numbers a, modlane_numbers b,
                           modlane_numbers m, modlane_results out);
/* The product of all a^e. The second is for public exponents only. */
modlane_status modlane_multi_pow(const modlane_engine* engine, modlane_numbers a, modlane_numbers e,
                                 modlane_numbers m, modlane_results out);
modlane_status modlane_multi_pow_vartime(const modlane_engine* engine, modlane_numbers a,
                                         modlane_numbers e, modlane_numbers m, modlane_results out);
/* Result i is the product of the items up to i, and fails if one of those does. */
modlane_status modlane_cumprod(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                               modlane_results out);

/* Residues that stay packed between calls. Two can be combined if they have the same length and
 * moduli, and their engines the same back end. An item that fails is reported when it is read. */
typedef struct modlane_batch modlane_batch;

modlane_status modlane_batch_new(const modlane_engine* engine, modlane_numbers a, modlane_numbers m,
                                 modlane_batch** batch);
void modlane_batch_free(modlane_batch* batch);
size_t modlane_batch_size(const modlane_batch* batch);
modlane_status modlane_batch_read(const modlane_batch* batch, modlane_results out);
/* Each makes a new batch. */
modlane_status modlane_batch_add(const modlane_batch* a, const modlane_batch* b,
                                 modlane_batch** result);
modlane_status modlane_batch_sub(const modlane_batch* a, const modlane_batch* b,
                                 modlane_batch** result);
modlane_status modlane_batch_mul(const modlane_batch* a, const modlane_batch* b,
                                 modlane_batch** result);
modlane_status modlane_batch_inv(const modlane_batch* a, modlane_batch** result);
modlane_status modlane_batch_pow(const modlane_batch* a, modlane_numbers e, modlane_batch** result);
/* `count` items from `first` on. */
modlane_status modlane_batch_slice(const modlane_batch* a, size_t first, size_t count,
                                   modlane_batch** result);
/* The items at `count` positions, which are public and may repeat. */
modlane_status modlane_batch_gather(const modlane_batch* a, const size_t* positions, size_t count,
                                    modlane_batch** result);
/* As modlane_cumprod, modlane_sum and so on. The items must have one modulus. */
modlane_status modlane_batch_cumprod(const modlane_batch* a, modlane_batch** result);
modlane_status modlane_batch_sum(const modlane_batch* a, modlane_results out);
modlane_status modlane_batch_prod(const modlane_batch* a, modlane_results out);
modlane_status modlane_batch_dot(const modlane_batch* a, const modlane_batch* b,
                                 modlane_results out);

/* A formula such as "(a*b + c) / d^3", which runs as one program. It is not constant time. */
typedef struct modlane_formula modlane_formula;

modlane_status modlane_formula_new(const char* text, modlane_formula** formula);
void modlane_formula_free(modlane_formula* formula);
/* Takes the values of its variables in alphabetical order. */
modlane_status modlane_formula_run(const modlane_engine* engine, const modlane_formula* formula,
                                   const modlane_numbers* variables, size_t variable_count,
                                   modlane_numbers m, modlane_results out);

/* How to combine an earlier and a later item, each of `part_count` numbers. It must be associative,
 * and need not commute. There is a formula for each part of the result, with constant exponents.
 * With one part it has two variables, and the first in alphabetical order is the earlier item. With
 * more, the earlier item's parts are a1, a2, ... and the later one's are b1, b2, ... */
typedef struct modlane_combiner modlane_combiner;

modlane_status modlane_combiner_new(const char* const* formulas, size_t part_count,
                                    modlane_combiner** combiner);
void modlane_combiner_free(modlane_combiner* combiner);

/* In these, `parts`, `initial`, `out` and `results` each have `part_count` entries. */

/* Combines all items into one, as modlane_sum does. `initial` is one public item that goes before
 * the others. It may be NULL, unless there are no others. */
modlane_status modlane_fold(const modlane_engine* engine, const modlane_combiner* combiner,
                            const modlane_numbers* parts, size_t part_count,
                            const modlane_numbers* initial, modlane_numbers m,
                            const modlane_results* out);
/* Result i combines the items up to i, as in modlane_cumprod. */
modlane_status modlane_scan(const modlane_engine* engine, const modlane_combiner* combiner,
                            const modlane_numbers* parts, size_t part_count, modlane_numbers m,
                            const modlane_results* out);
modlane_status modlane_batch_fold(const modlane_combiner* combiner, modlane_batch* const* parts,
                                  size_t part_count, const modlane_numbers* initial,
                                  const modlane_results* out);
modlane_status modlane_batch_scan(const modlane_combiner* combiner, modlane_batch* const* parts,
                                  size_t part_count, modlane_batch** results);

/* Number theory, which is not constant time. The smaller square root modulo a prime: */
modlane_status modlane_sqrt(const modlane_engine* engine, modlane_numbers a, modlane_numbers p,
                            modlane_results out);
/* The Jacobi symbol (a / n), for an odd n. A result's first limb, as an int64_t, is 1, -1 or 0. */
modlane_status modlane_jacobi(const modlane_engine* engine, modlane_numbers a, modlane_numbers n,
                              modlane_results out);
modlane_status modlane_gcd(const modlane_engine* engine, modlane_numbers a, modlane_numbers b,
                           modlane_results out);
/* The least number that is residues[i] modulo number i of `moduli`, for each i below moduli.count.
 */
modlane_status modlane_crt(const modlane_engine* engine, const modlane_numbers* residues,
                           modlane_numbers moduli, modlane_results out);
/* The least prime above each number. */
modlane_status modlane_next_prime(const modlane_engine* engine, modlane_numbers n,
                                  modlane_results out);
/* out.count random primes of exactly so many bits. Unless `safe` is 0, (p - 1) / 2 is prime too. */
modlane_status modlane_random_primes(const modlane_engine* engine, size_t bits, int safe,
                                     modlane_results out);

/* Each result is 1 if the number passes the Baillie-PSW test, else 0. */
modlane_status modlane_is_prime(const modlane_engine* engine, modlane_numbers n,
                                modlane_results out);

typedef struct modlane_factors modlane_factors;

typedef struct modlane_power {
  modlane_numbers base; /* One number, whose top limb is not 0. */
  unsigned exponent;
  int prime; /* 0 for a composite that the effort could not split. */
} modlane_power;

/* Gives up on a number once a factor of `digits` digits would have been found 19 times in 20; with
 * 0, never. `statuses` is NULL or has room for n.count. MODLANE_ITEMS_FAILED makes a handle too. */
modlane_status modlane_factor(const modlane_engine* engine, modlane_numbers n, unsigned digits,
                              modlane_status* statuses, modlane_factors** factors);
void modlane_factors_free(modlane_factors* factors);
/* An item's rising primes and then its composites. They last as long as the handle. */
modlane_status modlane_factors_get(const modlane_factors* factors, size_t item,
                                   const modlane_power** powers, size_t* count);

/* A proper divisor of each number, which may be composite, from up to `curves` elliptic curves with
 * the stage 1 bound `b1`. An item without one is 0, with MODLANE_NOT_FACTORED. The results are at
 * least as wide as n. */
modlane_status modlane_ecm(const modlane_engine* engine, modlane_numbers n, uint64_t b1,
                           uint64_t curves, modlane_results out);

/* A member that is 0 or NULL takes its default. Give either b1 or t_level. */
typedef struct modlane_ecm_options {
  const char* method; /* "ecm", which is the default, "p-1" or "p+1". */
  uint64_t b1;
  uint64_t b2;     /* By default it suits b1. With 1 there is no stage 2. */
  uint64_t curves; /* The most for each number: by default 1,000, or 1 for P-1 and 3 for P+1. */
  uint64_t sigma;  /* The first curve or start value, from 2. By default they are random. */
  double t_level;  /* In place of bounds and curves: the digits of the factors to look for. */
} modlane_ecm_options;

/* As modlane_ecm. */
modlane_status modlane_ecm_search(const modlane_engine* engine, modlane_numbers n,
                                  const modlane_ecm_options* options, modlane_results out);

/* `count` byte strings of `size` bytes each, back to back. With a count of 1, all share it. */
typedef struct modlane_strings {
  const uint8_t* bytes;
  size_t size;
  size_t count;
} modlane_strings;

/* ECDH, X25519 or X448 in constant time, on a curve such as "p256". Scalars are big-endian and
 * points are SEC 1, or both are as in RFC 7748 or RFC 9496. `secrets` takes each item's x at full
 * width, or zeros if it failed; `size` must be exactly their total. `statuses` is NULL or has one
 * per item.
 */
modlane_status modlane_ecdh(const modlane_engine* engine, const char* curve,
                            modlane_strings scalars, modlane_strings points, uint8_t* secrets,
                            size_t size, modlane_status* statuses);

typedef struct modlane_bytes {
  const uint8_t* bytes;
  size_t size;
} modlane_bytes;

/* `count` byte strings of any sizes. With a count of 1, all items share the string. */
typedef struct modlane_list {
  const modlane_bytes* items;
  size_t count;
} modlane_list;

/* The byte strings that a call made, which are wiped when it is freed. MODLANE_ITEMS_FAILED makes a
 * handle too. In those calls, `statuses` is NULL or has one per item. */
typedef struct modlane_output modlane_output;

/* It lasts as long as the handle. An item's `bytes` is NULL exactly if the item failed. */
modlane_list modlane_output_list(const modlane_output* output);
void modlane_output_free(modlane_output* output);

/* Has OpenSSL wipe all that it frees in this process, as its PEM and DER parsers free copies of a
 * key. Call it first in main: once OpenSSL has been used, it changes nothing and returns 0. */
int modlane_wipe_what_openssl_frees(void);
/* One item: the scalar in a file of PEM, DER, JWK or hex. A key on another curve is refused. */
modlane_status modlane_read_private_key(const char* path, const char* curve, modlane_output** key);

/* Each function refuses the flags that it does not name. */
enum {
  MODLANE_COMPRESSED = 1, /* Points are compressed. */
  MODLANE_RAW = 2,        /* A signature is r and then s at full width, and not DER. */
  MODLANE_LOW_S = 4,      /* The smaller of s and order - s, as Bitcoin and Ethereum demand. */
  MODLANE_RECOVERABLE = 8 /* A signature is r, s and one byte for the recovery id. */
};

/* The public keys of private ones, in the forms of modlane_ecdh. It takes MODLANE_COMPRESSED. */
modlane_status modlane_public_keys(const modlane_engine* engine, const char* curve,
                                   modlane_list keys, unsigned flags, modlane_status* statuses,
                                   modlane_output** points);
/* ECDSA in constant time, with the nonces of RFC 6979. A digest has 20, 28, 32, 48 or 64 bytes. It
 * takes MODLANE_RAW, MODLANE_RECOVERABLE and MODLANE_LOW_S. */
modlane_status modlane_sign(const modlane_engine* engine, const char* curve, modlane_list keys,
                            modlane_list digests, unsigned flags, modlane_status* statuses,
                            modlane_output** signatures);
/* An item fails unless its signature is valid, so no items give MODLANE_OK. It takes MODLANE_RAW
 * and MODLANE_LOW_S. */
modlane_status modlane_verify(const modlane_engine* engine, const char* curve, modlane_list points,
                              modlane_list digests, modlane_list signatures, unsigned flags,
                              modlane_status* statuses);
/* The public key of each recoverable signature. It takes MODLANE_COMPRESSED. */
modlane_status modlane_recover(const modlane_engine* engine, const char* curve,
                               modlane_list digests, modlane_list signatures, unsigned flags,
                               modlane_status* statuses, modlane_output** points);
/* As modlane_verify, on whole messages. A key has 32 bytes, and a signature 64. */
modlane_status modlane_verify_bip340(const modlane_engine* engine, modlane_list keys,
                                     modlane_list messages, modlane_list signatures,
                                     modlane_status* statuses);
modlane_status modlane_verify_ed25519(const modlane_engine* engine, modlane_list keys,
                                      modlane_list messages, modlane_list signatures,
                                      modlane_status* statuses);
/* RFC 9380, with a suite such as "P256_XMD:SHA-256_SSWU_RO_" and a domain separation tag. It takes
 * MODLANE_COMPRESSED. */
modlane_status modlane_hash_to_curve(const modlane_engine* engine, const char* suite,
                                     modlane_bytes dst, modlane_list messages, unsigned flags,
                                     modlane_status* statuses, modlane_output** points);

/* An option of `modlane decrypt` without its dashes, such as {"format", "hpke"} or {"key", path}. A
 * flag's value is "true" or "false". */
typedef struct modlane_option {
  const char* name;
  const char* value;
} modlane_option;

typedef struct modlane_encryptor modlane_encryptor;
typedef struct modlane_decryptor modlane_decryptor;

/* "key" names one file, with a public key or a public Tink keyset. */
modlane_status modlane_encryptor_new(const modlane_option* options, size_t count,
                                     modlane_encryptor** encryptor);
void modlane_encryptor_free(modlane_encryptor* encryptor);
/* Each "key" names a file with private keys, newest first. They are wiped when it is freed. */
modlane_status modlane_decryptor_new(const modlane_option* options, size_t count,
                                     modlane_decryptor** decryptor);
void modlane_decryptor_free(modlane_decryptor* decryptor);

/* The first list has the items. With a count of 0, there is no AAD, and the info is the options'.
 */
modlane_status modlane_encrypt(const modlane_engine* engine, const modlane_encryptor* encryptor,
                               modlane_list plaintexts, modlane_list aad, modlane_list info,
                               modlane_status* statuses, modlane_output** messages);
modlane_status modlane_decrypt(const modlane_engine* engine, const modlane_decryptor* decryptor,
                               modlane_list messages, modlane_list aad, modlane_list info,
                               modlane_status* statuses, modlane_output** plaintexts);

/* Discrete logarithms, which are not constant time. Each result is the least k >= 0 that takes the
 * base to the item's target, and the items share their work. A target that is no element of the
 * group is MODLANE_BAD_POINT. The results must have room for `high` if there is an interval, or
 * else for the order if one is known, or else for p, and on a curve for 2 p. */

/* Numbers with a count of 0 are left out, as are other members that are 0. NULL leaves out all. */
typedef struct modlane_dlog_options {
  modlane_numbers order;     /* That of the base, or any multiple of it. */
  modlane_numbers low, high; /* k is the least in [low, high]. By default, low is 0. */
  size_t memory;             /* The most bytes for tables, from 1 MiB. The default is 1 GiB. */
  double miss_chance;        /* The search of an interval ends at this, by default 1e-9. */
} modlane_dlog_options;

/* g^k = h modulo a prime p. Both g and p have a count of 1. */
modlane_status modlane_dlog(const modlane_engine* engine, modlane_numbers g, modlane_numbers h,
                            modlane_numbers p, const modlane_dlog_options* options,
                            modlane_results out);
/* To the generator of a curve such as "secp256k1" or "ed25519". Points are SEC 1, or as in RFC 7748
 * or RFC 8032. */
modlane_status modlane_dlog_named(const modlane_engine* engine, const char* curve,
                                  modlane_list points, const modlane_dlog_options* options,
                                  modlane_results out);

/* A curve modulo a prime p, and the base (x, y) on it. Each number has a count of 1.
 *   "weierstrass", or NULL:  y^2 = x^3 + a x + b
 *   "montgomery":            b y^2 = x^3 + a x^2 + x
 *   "edwards":               a x^2 + y^2 = 1 + b x^2 y^2 */
typedef struct modlane_curve {
  const char* form;
  modlane_numbers p, a, b, x, y;
} modlane_curve;

/* An x that equals p stands for the neutral element. On a Montgomery curve, the y of the base or of
 * the targets may have a count of 0, and k is then the least for either sign. */
modlane_status modlane_dlog_curve(const modlane_engine* engine, const modlane_curve* curve,
                                  modlane_numbers x, modlane_numbers y,
                                  const modlane_dlog_options* options, modlane_results out);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
