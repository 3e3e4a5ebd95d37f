//! Functions of which only the signature matters: hashes, time, randomness and the machine's own state.

use super::signature::Body::Opaque;
use super::signature::Function;
use super::signature::Parameter::{Any, Bool, Nullable, Number, Text, TextSet};

pub const FUNCTIONS: &[Function] = &[
    Function::new("abspath", &[Text], Opaque(Text)),
    Function::new("base64gunzip", &[Text], Opaque(Text)),
    Function::new("base64gzip", &[Text], Opaque(Text)),
    Function::new("base64sha256", &[Text], Opaque(Text)),
    Function::new("base64sha512", &[Text], Opaque(Text)),
    Function::new("bcrypt", &[Text, Number], Opaque(Text)).between(1, 2),
    Function::new("can", &[Nullable], Opaque(Bool)),
    Function::new("convert", &[Nullable, Nullable], Opaque(Any)),
    Function::new("ephemeralasnull", &[Nullable], Opaque(Any)),
    Function::new("filebase64", &[Text], Opaque(Text)),
    Function::new("filebase64sha256", &[Text], Opaque(Text)),
    Function::new("filebase64sha512", &[Text], Opaque(Text)),
    Function::new("filemd5", &[Text], Opaque(Text)),
    Function::new("fileset", &[Text, Text], Opaque(TextSet)),
    Function::new("filesha1", &[Text], Opaque(Text)),
    Function::new("filesha256", &[Text], Opaque(Text)),
    Function::new("filesha512", &[Text], Opaque(Text)),
    Function::new("formatdate", &[Text, Text], Opaque(Text)),
    Function::new("issensitive", &[Nullable], Opaque(Bool)),
    Function::new("md5", &[Text], Opaque(Text)),
    Function::new("pathexpand", &[Text], Opaque(Text)),
    Function::new("plantimestamp", &[], Opaque(Text)),
    Function::new("rsadecrypt", &[Text, Text], Opaque(Text)),
    Function::new("sha1", &[Text], Opaque(Text)),
    Function::new("sha256", &[Text], Opaque(Text)),
    Function::new("sha512", &[Text], Opaque(Text)),
    Function::new("textdecodebase64", &[Text, Text], Opaque(Text)),
    Function::new("textencodebase64", &[Text, Text], Opaque(Text)),
    Function::new("timeadd", &[Text, Text], Opaque(Text)),
    Function::new("timecmp", &[Text, Text], Opaque(Number)),
    Function::new("timestamp", &[], Opaque(Text)),
    Function::new("try", &[Nullable], Opaque(Any)).at_least(1),
    Function::new("uuid", &[], Opaque(Text)),
    Function::new("uuidv5", &[Text, Text], Opaque(Text)),
];
