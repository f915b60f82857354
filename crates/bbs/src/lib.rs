//! BBS and BBS+ signatures with selective disclosure.
