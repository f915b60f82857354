use quorate_wire::Malformed;

/// Why an operation on a credential failed. Variants name attributes, never their values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Bytes that do not parse.
    #[error("the data is damaged or of another kind: {0}")]
    Malformed(#[from] Malformed),
    /// A definition that breaks a rule.
    #[error("the definition of \"{0}\" is refused: {1}")]
    Definition(String, &'static str),
    /// A value that its attribute cannot have.
    #[error("the value for \"{0}\" {1}")]
    Value(String, &'static str),
    /// A question about an attribute that cannot be asked.
    #[error("\"{0}\" {1}")]
    Question(String, &'static str),
    /// More predicates than one proof may hold.
    #[error("too many ranges or listed values for one proof; ask for fewer")]
    TooManyPredicates,
    /// The holder's attribute does not meet what was asked.
    #[error("\"{0}\" does not meet what was asked")]
    Unsatisfied(String),
    /// The credential expired before the time that was asked about.
    #[error("the credential has expired; get a new one")]
    Expired,
    /// A list of revoked handles, or its head, that must not be used.
    #[error("the list of revoked credentials {0}")]
    InvalidList(&'static str),
    /// A proof that does not verify. It does not say which part failed.
    #[error("the proof is not valid for this request, origin and committee")]
    InvalidProof,
    /// The signature is not valid for the contents and the holder's secret.
    #[error(transparent)]
    Signature(#[from] quorate_bbs::Error),
}
