//! The standard streams. Nothing here panics on a closed pipe, as `println!` would.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use crate::driver::result::Severity;
use crate::report::{inert, text};
use crate::source::Error;

pub fn set_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

/// Whether standard output is to be looked at. Only the flag counts besides a terminal:
/// a variable that forces colour throughout a CI job must not spoil a patch.
pub fn is_for_a_person() -> bool {
    io::stdout().is_terminal() || ColorChoice::global() == ColorChoice::Always
}

/// Writes styled text to standard output.
pub fn print(parts: impl IntoIterator<Item = String>) -> Result<(), Error> {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        return print_bytes(parts.into_iter().map(|part| plain(&part)));
    }
    write_all(anstream::stdout().lock(), parts)
}

/// Writes to standard output exactly these bytes.
pub fn print_bytes(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), Error> {
    write_all(io::stdout().lock(), parts)
}

/// Writes styled text to standard error. If that fails, there is nowhere left to say so.
pub fn say(text: &str) {
    _ = match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => io::stderr().write_all(plain(text).as_bytes()),
        _ => anstream::stderr().write_all(text.as_bytes()),
    };
}

pub fn note(note: &str) {
    say(&format!("note: {}\n", inert::line(note)));
}

pub fn error(error: &Error) {
    let style = text::style_of(Severity::Error);
    say(&format!("{style}error{style:#}: {}\n", inert::line(&error.to_string())));
}

/// Stripping ahead of the stream saves a system call for every change of style.
fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

fn write_all(stream: impl Write, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), Error> {
    let mut stream = BufWriter::new(stream);
    match parts.into_iter().try_for_each(|part| stream.write_all(part.as_ref())).and_then(|()| stream.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io("standard output", "write", &error)),
        _ => Ok(()),
    }
}
