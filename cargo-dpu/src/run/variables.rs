//! `--set` and `--get`.

use std::{fs::File, io::Read, path::PathBuf, str::FromStr};

use dpu_host::{DataType, Program};

use super::integer::Integer;
use crate::{error::Error, output::count};

#[derive(Clone)]
pub struct Set {
    pub symbol: String,
    text: String,
    value: Value,
}

#[derive(Clone)]
enum Value {
    Integer(Integer),
    /// The bytes of an `f32` or an `f64`.
    Float(Vec<u8>),
    /// A number that only a float can hold, and why it is no integer.
    Real(String),
    File(PathBuf),
}

impl FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(path) = text.strip_prefix('@') {
            Ok(Self::File(path.into()))
        } else if let Some(Ok(single)) = text.strip_suffix("f32").map(str::parse::<f32>) {
            Ok(Self::Float(single.to_le_bytes().into()))
        } else if let Some(Ok(double)) = text.strip_suffix("f64").map(str::parse::<f64>) {
            Ok(Self::Float(double.to_le_bytes().into()))
        } else {
            text.parse().map(Self::Integer).or_else(|cause| match text.parse::<f64>() {
                Ok(_) => Ok(Self::Real(cause)),
                Err(_) => Err(cause),
            })
        }
    }
}

impl FromStr for Set {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (symbol, value) = text.split_once('=').ok_or("write SYMBOL=VALUE or SYMBOL=@FILE")?;
        Ok(Self { symbol: symbol.to_owned(), text: value.to_owned(), value: value.parse()? })
    }
}

impl Set {
    /// What to write from the variable's start. It fits.
    pub fn bytes(&self, program: &Program) -> Result<Vec<u8>, Error> {
        self.encode(size_of_variable(program, &self.symbol)?, program.data_type(&self.symbol))
    }

    /// A vendor's variable has no type, so there a float must name its own.
    fn encode(&self, size: usize, ty: Option<&DataType>) -> Result<Vec<u8>, Error> {
        let Self { symbol, text, value } = self;
        let decimal = text.replace('_', "");
        match (ty, value) {
            (Some(DataType::F32), _) if let Ok(single) = decimal.parse::<f32>() => {
                return Ok(single.to_le_bytes().into());
            }
            (Some(DataType::F64), _) if let Ok(double) = decimal.parse::<f64>() => {
                return Ok(double.to_le_bytes().into());
            }
            (Some(DataType::F32 | DataType::F64), _) => {}
            (Some(ty), Value::Float(_) | Value::Real(_)) => {
                return Err(Error::BadInput(format!(
                    "`{symbol}` has the type `{ty}`, which cannot hold {text}"
                )));
            }
            _ => {}
        }
        let refuse =
            |cause| Error::BadInput(format!("`{symbol}` has {}, {cause}", count_bytes(size)));
        match value {
            Value::Integer(integer) if (1..=Integer::MAX_BYTES).contains(&size) => integer
                .to_bytes(size)
                .map_err(|range| refuse(format!("so its value must be in the range {range}"))),
            Value::Integer(_) => Err(refuse(format!(
                "and an integer fills 1 to {}: use --set {symbol}=@FILE",
                Integer::MAX_BYTES
            ))),
            Value::Float(bytes) if bytes.len() == size => Ok(bytes.clone()),
            Value::Float(bytes) => Err(refuse(format!("and that float has {}", bytes.len()))),
            Value::Real(cause) => {
                Err(Error::BadInput(format!("{cause}; for a float, write {text}f32 or {text}f64")))
            }
            Value::File(path) => {
                let mut bytes = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(size as u64 + 1).read_to_end(&mut bytes))
                    .map_err(|e| Error::BadInput(format!("cannot read {}: {e}", path.display())))?;
                if bytes.is_empty() {
                    return Err(Error::BadInput(format!(
                        "cannot set `{symbol}`: {} is empty",
                        path.display()
                    )));
                }
                if bytes.len() > size {
                    return Err(refuse(format!("and {} is too large for it", path.display())));
                }
                Ok(bytes)
            }
        }
    }
}

#[derive(Clone)]
pub struct Get {
    pub symbol: String,
    length: Option<usize>,
}

impl FromStr for Get {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The `::` of a path is part of the name.
        let Some((symbol, length)) = text.rsplit_once(':').filter(|(name, _)| !name.ends_with(':'))
        else {
            return Ok(Self { symbol: text.to_owned(), length: None });
        };
        match length.parse::<Integer>()?.to_length() {
            Some(length) => Ok(Self { symbol: symbol.to_owned(), length: Some(length) }),
            None => Err(format!("`{length}` is not a number of bytes")),
        }
    }
}

impl Get {
    /// How many bytes to read from the variable's start. It has them.
    pub fn length(&self, program: &Program) -> Result<usize, Error> {
        let size = size_of_variable(program, &self.symbol)?;
        match self.length {
            Some(length) if length > size => Err(Error::BadInput(format!(
                "`{}` has {}, fewer than the {length} asked for",
                self.symbol,
                count_bytes(size)
            ))),
            length => Ok(length.unwrap_or(size)),
        }
    }
}

fn size_of_variable(program: &Program, name: &str) -> Result<usize, Error> {
    Ok(program.symbol(name).map_err(Error::bad_input)?.size)
}

fn count_bytes(size: usize) -> String {
    count(size as u64, "byte", "bytes")
}

#[test]
fn a_recorded_type_says_what_a_number_means() {
    let encode = |text: &str, ty: DataType| {
        let set: Set = format!("X={text}").parse().unwrap();
        set.encode(ty.size().unwrap() as usize, Some(&ty)).map_err(|error| error.to_string())
    };
    for text in ["2", "2.0", "2f32", "0x4000_0000"] {
        assert_eq!(encode(text, DataType::F32), Ok(2_f32.to_le_bytes().into()), "{text}");
    }
    assert_eq!(encode("-0.1", DataType::F64), Ok((-0.1_f64).to_le_bytes().into()));
    for text in ["1.5", "1.5f32"] {
        let refusal = format!("`X` has the type `u32`, which cannot hold {text}");
        assert_eq!(encode(text, DataType::U32), Err(refusal));
    }
}
