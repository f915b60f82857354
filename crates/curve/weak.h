/*
 * Included before blst's sources on wasm32. Each routine named here becomes a weak symbol, so the
 * linker takes the one in src/kernel/exports.rs. Without this header the link fails on duplicates.
 */
#pragma weak add_mod_384
#pragma weak sub_mod_384
#pragma weak cneg_mod_384
#pragma weak mul_by_3_mod_384
#pragma weak lshift_mod_384
#pragma weak mul_mont_384
#pragma weak sqr_mont_384
#pragma weak sqr_n_mul_mont_383
#pragma weak mul_mont_384x
#pragma weak sqr_mont_384x
#pragma weak add_mod_256
#pragma weak sub_mod_256
#pragma weak mul_mont_sparse_256
#pragma weak sqr_mont_sparse_256
#pragma weak from_mont_256
#pragma weak ct_inverse_mod_384
#pragma weak ct_inverse_mod_256
