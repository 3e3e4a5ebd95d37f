//! Address arithmetic, for IPv4. Any other prefix gives an unknown result.

use std::net::Ipv4Addr;

use super::signature::Body::{Opaque, Strict};
use super::signature::Parameter::{Bool, Number, Text, Texts};
use super::signature::{Function, text, unknown, whole};
use super::{Outcome, Refusal};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("cidrcontains", &[Text, Text], Opaque(Bool)),
    Function::new("cidrhost", &[Text, Number], Strict(Text, cidrhost)),
    Function::new("cidrnetmask", &[Text], Strict(Text, cidrnetmask)),
    Function::new("cidrsubnet", &[Text, Number, Number], Strict(Text, cidrsubnet)),
    Function::new("cidrsubnets", &[Text, Number], Strict(Texts, cidrsubnets)).at_least(1),
];

const NO_ROOM: Refusal = Refusal::Value("has too few addresses in the prefix");

#[derive(Clone, Copy)]
struct Network {
    first: i64,
    length: i64,
}

impl Network {
    /// `None` for IPv6, and for spellings that only the engines may accept, such as leading zeros.
    fn parse(prefix: &Value) -> Result<Option<Self>, Refusal> {
        let (address, length) =
            text(prefix).split_once('/').ok_or(Refusal::Value("needs a prefix in CIDR notation"))?;
        let length = (0..=32).find(|bits: &i64| bits.to_string() == length);
        Ok(address.parse::<Ipv4Addr>().ok().zip(length).map(|(address, length)| {
            let host_bits = 32 - length;
            Self { first: i64::from(address.to_bits()) >> host_bits << host_bits, length }
        }))
    }

    fn size(self) -> i64 {
        1 << (32 - self.length)
    }

    /// The first subnet whose prefix is longer by `bits`.
    fn extended(self, bits: i64) -> Result<Self, Refusal> {
        if bits > 32 - self.length { Err(NO_ROOM) } else { Ok(Self { length: self.length + bits, ..self }) }
    }

    fn to_value(self) -> Value {
        Value::string(format!("{}/{}", address(self.first), self.length))
    }
}

fn address(bits: i64) -> String {
    Ipv4Addr::from_bits(bits as u32).to_string()
}

fn cidrhost(args: &[Value]) -> Outcome {
    let host = whole(&args[1])?;
    let Some(network) = Network::parse(&args[0])? else { return unknown(Type::String) };
    if !(-network.size()..network.size()).contains(&host) {
        return Err(NO_ROOM);
    }
    Ok(Value::string(address(network.first + host.rem_euclid(network.size()))))
}

fn cidrnetmask(args: &[Value]) -> Outcome {
    let Some(network) = Network::parse(&args[0])? else { return unknown(Type::String) };
    Ok(Value::string(address(-network.size())))
}

fn cidrsubnet(args: &[Value]) -> Outcome {
    let (bits, position) = (whole(&args[1])?, whole(&args[2])?);
    let (Some(network), 0.., 0..) = (Network::parse(&args[0])?, bits, position) else {
        return unknown(Type::String);
    };
    let subnet = network.extended(bits)?;
    if position >= 1 << bits {
        return Err(NO_ROOM);
    }
    Ok(Network { first: subnet.first + position * subnet.size(), ..subnet }.to_value())
}

fn cidrsubnets(args: &[Value]) -> Outcome {
    let Some(network) = Network::parse(&args[0])?.filter(|network| network.first > 0) else {
        return unknown(Type::list(Type::String));
    };
    let mut free = network.first;
    let subnets = args[1..].iter().map(|bits| {
        let bits = Some(whole(bits)?).filter(|bits| *bits > 0).ok_or(Refusal::Value("must add at least one bit"))?;
        let subnet = network.extended(bits)?;
        let first = (free + subnet.size() - 1) / subnet.size() * subnet.size();
        free = first + subnet.size();
        if free > network.first + network.size() { Err(NO_ROOM) } else { Ok(Network { first, ..subnet }.to_value()) }
    });
    Ok(Value::list(Type::String, subnets.collect::<Result<_, _>>()?))
}
