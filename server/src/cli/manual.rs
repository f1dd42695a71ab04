//! `irlsp completions` and `irlsp man`

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Outcome;
use crate::host::files;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn completions(arguments: &Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "irlsp", &mut script);
    Ok(files::write(None, [&script[..]])?)
}

/// One page, with a section for each command.
pub(super) fn page() -> Outcome {
    let mut program = super::Arguments::command().disable_help_subcommand(true);
    program.build();
    let render = || {
        let (man, mut page) = (Man::new(program.clone()), Vec::new());
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        man.render_description_section(&mut page)?;
        man.render_options_section(&mut page)?;
        for command in program.get_subcommands() {
            let (man, mut section) = (Man::new(command.clone()), Vec::new());
            man.render_description_section(&mut section)?;
            man.render_synopsis_section(&mut section)?;
            man.render_options_section(&mut section)?;
            let heading = format!(".SH \"IRLSP {}\"\n", command.get_name().to_uppercase());
            let lines = section.split_inclusive(|&byte| byte == b'\n');
            let body = lines.flat_map(|line| if line.starts_with(b".SH") { b".PP\n" } else { line });
            page.extend(heading.bytes().chain(body.copied()));
        }
        page.extend(format!(".SH \"EXIT STATUS\"\n{}\n", super::EXIT_STATUS).bytes());
        std::io::Result::Ok(page)
    };
    Ok(files::write(None, [&render().map_err(|error| error.to_string())?[..]])?)
}
