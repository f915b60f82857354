use rand_core::CryptoRng;

/// Lends our generator to `fn-dsa`, which is written against an older `rand_core`.
pub(crate) struct Lent<'a, R>(pub &'a mut R);

impl<R: CryptoRng> fn_dsa::CryptoRng for Lent<'_, R> {}

impl<R: CryptoRng> fn_dsa::RngCore for Lent<'_, R> {
    fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), fn_dsa::RngError> {
        self.0.fill_bytes(bytes);
        Ok(())
    }
}
