//! The SSA form as text.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Access, Body, Definition, Edge, Exit, Inst, Op, Operand, Program, Sharing};

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Const(value) => write!(f, "{}", value as i32),
            Self::Data { id, offset, .. } => write!(f, "&{id}{:+}", offset as i32),
            Self::Func(function) => write!(f, "&{function}"),
            Self::Local(offset) => write!(f, "&local{:+}", offset as i32),
            Self::Tasklet => f.write_str("id"),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self.sharing {
            Sharing::Plain => "",
            Sharing::Volatile => ".volatile",
            Sharing::Atomic { orders: false } => ".relaxed",
            Sharing::Atomic { orders: true } => ".ordered",
        })?;
        self.object.map_or(Ok(()), |object| write!(f, "@{}", object.0))
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Binary(op) => format!("{op:?}"),
            Self::Unary(op) => format!("{op:?}"),
            Self::Compare(comparison) => format!("{comparison:?}"),
            Self::DivRem { signed } => format!("divrem.{}", if *signed { 's' } else { 'u' }),
            Self::Step { op, shift } => format!("{op:?}step({shift})"),
            Self::Load { size, signed, access } => {
                format!("load{}{}{access}", 8 * size.bytes(), if *signed { ".s" } else { "" })
            }
            Self::Store(size, access) => format!("store{}{access}", 8 * size.bytes()),
            Self::Dma { op, length } => format!("{op:?}({length})"),
            Self::Asm(asm) => return write!(f, "asm({asm})"),
            other => format!("{other:?}"),
        };
        f.write_str(&name.to_lowercase())
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.results.is_empty() {
            write!(f, "{} = ", self.results.iter().format(", "))?;
        }
        write!(f, "{} {}", self.op, self.args.iter().format(", "))
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let hint = if self.unlikely { " unlikely" } else { "" };
        write!(f, "{}({}){hint}", self.target, self.args.iter().format(", "))
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operands =
            self.args.iter().map(Operand::to_string).chain(self.edges.iter().map(Edge::to_string));
        let text =
            format!("{} {}", format!("{:?}", self.kind).to_lowercase(), operands.format(", "));
        f.write_str(text.trim_end())
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for block in self.cfg().order {
            let data = &self.blocks[block];
            writeln!(f, "{block}({}):", data.params.iter().format(", "))?;
            data.insts.iter().try_for_each(|inst| writeln!(f, "    {inst}"))?;
            writeln!(f, "    {}", data.exit)?;
        }
        Ok(())
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, data) in &self.data {
            writeln!(f, "static {id} {:?}: {} bytes in {:?}", data.name, data.size, data.space)?;
        }
        for (id, function) in &self.functions {
            write!(f, "\nfn {id} {:?}: ", function.name)?;
            match &function.definition {
                Definition::Missing => writeln!(f, "missing")?,
                Definition::Assembly { .. } => writeln!(f, "assembly")?,
                Definition::Ssa(body) => {
                    write!(f, "{} bytes of locals\n{body}", body.locals.bytes)?
                }
            }
        }
        Ok(())
    }
}
