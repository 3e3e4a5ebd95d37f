//! `tfmod man`

use std::io;

use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::cli::{Cli, Exit, terminal};
use crate::source::Error;

pub fn run() -> Result<Exit, Error> {
    terminal::print_bytes([page().map_err(|error| Error::new(error.to_string()))?])?;
    Ok(Exit::Clean)
}

/// One page with a section for each subcommand, where the generator would refer to pages of their own.
fn page() -> io::Result<String> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let (top, mut page) = (Man::new(command.clone()), Vec::new());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    render_subcommands(&command, "TFMOD", &mut page)?;
    top.render_extra_section(&mut page)?;
    Ok(String::from_utf8_lossy(&page).replace(".SH EXTRA", ".SH \"EXIT STATUS\""))
}

fn render_subcommands(parent: &Command, parent_heading: &str, page: &mut Vec<u8>) -> io::Result<()> {
    for subcommand in parent.get_subcommands() {
        let (man, mut section) = (Man::new(subcommand.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let heading = format!("{parent_heading} {}", subcommand.get_name().to_uppercase());
        let body = String::from_utf8_lossy(&section).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        page.extend(format!(".SH \"{heading}\"\n{body}").bytes());
        render_subcommands(subcommand, &heading, page)?;
    }
    Ok(())
}
