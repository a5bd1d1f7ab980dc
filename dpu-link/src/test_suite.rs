//! The `#[dpu_rt::test]` functions of a crate, each of which links as a program of its own.

use crate::bitcode::Roots;
use crate::error::{Error, Result};
use crate::llvm::{Context, Value, ValueKind};
use crate::{Job, Options, symbol};

/// The layout of the records that `dpu-rt/src/kernel_test.rs` writes.
const RECORD_VERSION: u32 = 1;

/// What a test's attributes say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Test {
    /// The crate, its modules and the function, joined by `::`.
    pub path: String,
    pub tasklets: u32,
    pub recursion_stack: Option<u32>,
    pub schedules: Option<u32>,
    pub max_cycles: Option<u64>,
    /// The reason, which may be empty.
    pub ignore: Option<String>,
    /// A part of the expected message, which may be empty.
    pub should_panic: Option<String>,
}

/// Whether panic messages have their values. The code that formats them is most of a small test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PanicValues {
    Omit,
    /// If the profile has debug assertions, and the program fits.
    Format,
}

/// A crate that was compiled with `cfg(test)`. It holds the inputs, so their files may change.
pub struct Suite(Job);

impl Suite {
    pub fn read(options: Options) -> Result<Self> {
        Job::read(options).map(Self)
    }

    /// Sorted by path.
    pub fn tests(&self) -> Result<Vec<Test>> {
        let context = Context::new(&self.0.options.rustc_sysroot)?;
        let mut tests = Vec::new();
        for member in self.0.members.iter().filter(|member| !member.is_in_archive) {
            let error = |problem| Error::Input { input: member.name.clone(), problem };
            let module = context.read_lazily(&member.bitcode).map_err(error)?;
            for global in module.globals().filter(|global| global.kind() == ValueKind::Variable) {
                if let Some(path) = global.name().strip_prefix(symbol::TEST_RECORD_PREFIX) {
                    let test = global.initializer().and_then(|record| parse(path, bytes(record)?));
                    tests.push(test.ok_or_else(|| {
                        error(format!("the test `{path}` is from another release of dpu-rt"))
                    })?);
                }
            }
        }
        tests.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(tests)
    }

    /// The ELF file of one test.
    pub fn link(&self, test: &Test, values: PanicValues) -> Result<Vec<u8>> {
        self.0.link_from(Roots::Test(test, values))
    }
}

fn bytes(constant: Value<'_>) -> Option<&[u8]> {
    (constant.kind() == ValueKind::DataArray).then(|| constant.raw_data())
}

fn parse(path: &str, record: &[u8]) -> Option<Test> {
    let mut record = Reader(record);
    (record.word()? == RECORD_VERSION).then_some(())?;
    Some(Test {
        path: path.to_owned(),
        tasklets: record.word()?,
        recursion_stack: Some(record.word()?).filter(|&bytes| bytes != 0),
        schedules: Some(record.word()?).filter(|&count| count != 0),
        max_cycles: Some(u64::from_le_bytes(record.take()?)).filter(|&cycles| cycles != 0),
        ignore: record.optional_text()?,
        should_panic: record.optional_text()?,
    })
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn word(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn optional_text(&mut self) -> Option<Option<String>> {
        let Some(length) = self.word()?.checked_sub(1) else { return Some(None) };
        String::from_utf8(self.0.split_off(..length as usize)?.to_vec()).ok().map(Some)
    }
}

#[test]
fn a_record_that_is_cut_short_or_of_another_version_is_refused() {
    let mut record = [1u32, 4, 0, 7, 9, 0, 0, 3].map(u32::to_le_bytes).concat();
    record.extend(b"no");
    let test = parse("k::t", &record).unwrap();
    assert_eq!((test.tasklets, test.schedules, test.max_cycles), (4, Some(7), Some(9)));
    assert_eq!((test.ignore, test.should_panic), (None, Some("no".to_owned())));
    assert!((0..record.len()).all(|length| parse("k::t", &record[..length]).is_none()));
    record[0] += 1;
    assert_eq!(parse("k::t", &record), None);
}
