use std::hint::black_box;
use std::rc::Rc;

type Decoder = Box<dyn Fn(&[u8]) -> bool>;

/// One decoder, and an honest input that it must accept. No input may make it panic.
pub struct Case {
    pub(crate) name: String,
    pub(crate) honest: Vec<u8>,
    decoder: Decoder,
}

impl Case {
    /// `decode` gives `Some` for what it accepts.
    pub fn new<T>(
        name: &str,
        honest: impl AsRef<[u8]>,
        decode: impl Fn(&[u8]) -> Option<T> + 'static,
    ) -> Self {
        let decoder = Box::new(move |bytes: &[u8]| decode(bytes).is_some());
        Self { name: name.into(), honest: honest.as_ref().into(), decoder }
    }

    /// `recode` decodes and encodes again, which must give the same bytes.
    pub fn canonical<T: AsRef<[u8]>>(
        name: &'static str,
        honest: impl AsRef<[u8]>,
        recode: impl Fn(&[u8]) -> Option<T> + 'static,
    ) -> Self {
        Self::new(name, honest, move |bytes| {
            recode(bytes).map(|again| assert_eq!(again.as_ref(), bytes, "{name} has two encodings"))
        })
    }

    /// For what is signed or proved: a fuzzer has no secret, so `verify` may accept nothing else.
    pub fn unforgeable<T>(
        name: &'static str,
        honest: impl AsRef<[u8]>,
        verify: impl Fn(&[u8]) -> Option<T> + 'static,
    ) -> Self {
        let original = honest.as_ref().to_vec();
        Self::new(name, honest, move |bytes| {
            verify(bytes).map(|_| assert_eq!(bytes, original, "a changed {name} was accepted"))
        })
    }

    /// One case for each message that a deterministic `run` passes through its tap. This reaches
    /// the decoders that only a party in the right state can call.
    pub fn protocol<T>(name: &str, run: impl Fn(&mut Tap) -> Option<T> + 'static) -> Vec<Self> {
        let mut recorder = Tap { seen: Vec::new(), swap: None };
        assert!(run(&mut recorder).is_some(), "an honest {name} fails");
        let run = Rc::new(run);
        let case = |(index, honest): (usize, Vec<u8>)| {
            let run = Rc::clone(&run);
            Self::new(&format!("{name} {}", index + 1), honest, move |bytes| {
                run(&mut Tap { seen: Vec::new(), swap: Some((index, bytes)) })
            })
        };
        recorder.seen.into_iter().enumerate().map(case).collect()
    }

    /// Runs the decoder and its assertions.
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        (self.decoder)(bytes)
    }
}

/// Sits on the wire of a protocol, and puts the fuzzer's input in the place of one message.
pub struct Tap<'a> {
    seen: Vec<Vec<u8>>,
    swap: Option<(usize, &'a [u8])>,
}

impl Tap<'_> {
    /// What arrives when `message` is sent.
    pub fn pass(&mut self, message: &[u8]) -> Vec<u8> {
        let swapped = self.swap.filter(|(index, _)| *index == self.seen.len());
        self.seen.push(message.into());
        swapped.map_or(message, |(_, bytes)| bytes).into()
    }
}

/// Gives an input to the case that its first byte picks.
pub fn feed(cases: &[Case], input: &[u8]) {
    let [choice, bytes @ ..] = input else { return };
    if let Some((case, mark)) = cases.iter().zip(MARKS).nth(usize::from(*choice)) {
        mark();
        case.accepts(bytes);
    }
}

macro_rules! marks {
    ($($number:literal)*) => { &[$(|| _ = black_box($number)),*] };
}

/// Code that only one case runs. libFuzzer drops a seed that covers nothing new, and the honest
/// messages of one protocol all cover the same.
pub(crate) const MARKS: &[fn()] =
    marks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
