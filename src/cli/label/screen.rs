//! The labelling screen: it draws the call on show, and hands keys to the session.

use std::io;

use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use crossterm::{cursor, execute};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Paragraph, Wrap};
use ratatui::{DefaultTerminal, Frame};

use super::keys::{Action, LEGEND, action_of};
use super::page;
use crate::error::{Error, Result};
use crate::pipeline::label::Session;
use crate::report::Tone;
use crate::report::command::label::{self as words, card::Card};
use crate::text::inert;
use crate::text::words::counted;

struct Screen<'a> {
    session: &'a mut Session,
    /// The call's lines and the width that they were made for. Scrolling a long call reuses them.
    page: Option<(u16, Vec<Line<'static>>)>,
    /// The first of those lines that is in view, and how many are.
    top: usize,
    height: usize,
    /// What the last key did.
    message: (Tone, String),
}

/// Takes over the terminal until the user quits or a label can't be saved.
pub(crate) fn run(session: &mut Session) -> Result<()> {
    let mut screen = Screen {
        session,
        page: None,
        top: 0,
        height: 0,
        message: (Tone::Plain, "What should a guard do with this call?".into()),
    };
    #[cfg(unix)]
    restore_on_signal().map_err(terminal_error)?;
    let mut terminal = ratatui::try_init().map_err(terminal_error)?;
    // Text that is pasted by mistake then arrives as one event, and not as keys that label calls.
    _ = execute!(io::stdout(), EnableBracketedPaste);
    let ending = screen.handle_keys(&mut terminal);
    restore();
    ending
}

/// After a hang-up there may be no terminal left, so a failure is no error.
fn restore() {
    _ = execute!(io::stdout(), DisableBracketedPaste, cursor::Show);
    _ = ratatui::try_restore();
}

/// Puts the terminal back before a signal ends the process. Each label is saved whole or not at all.
#[cfg(unix)]
fn restore_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Holding this keeps the screen from being drawn again.
            let _stdout = io::stdout().lock();
            restore();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

fn terminal_error(cause: io::Error) -> Error {
    Error::io(format!("cannot use the terminal: {cause}")).caused_by(cause)
}

impl Screen<'_> {
    fn handle_keys(&mut self, terminal: &mut DefaultTerminal) -> Result<()> {
        loop {
            terminal
                .draw(|frame| self.draw(frame))
                .map_err(terminal_error)?;
            let Event::Key(key) = event::read().map_err(terminal_error)? else {
                continue;
            };
            match action_of(key) {
                None => {}
                Some(Action::Quit) => return Ok(()),
                Some(Action::ScrollLines(lines)) => self.scroll(lines),
                Some(Action::ScrollPages(pages)) => {
                    self.scroll(pages * (self.height as isize - 1).max(1));
                }
                Some(Action::Label(want)) => {
                    if let Some(given) = self.session.label(want)? {
                        self.turn_page(words::revealed(&given));
                    }
                }
                Some(Action::Skip) => {
                    self.session.skip()?;
                    self.turn_page((Tone::Plain, "Skipped.".into()));
                }
                Some(Action::Undo) => {
                    let is_undone = self.session.undo()?;
                    let message = if is_undone {
                        "Undone."
                    } else {
                        "Nothing to undo."
                    };
                    self.turn_page((Tone::Plain, message.into()));
                }
            }
        }
    }

    fn scroll(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines);
    }

    fn turn_page(&mut self, message: (Tone, String)) {
        self.page = None;
        self.top = 0;
        self.message = message;
    }

    fn draw(&mut self, frame: &mut Frame<'_>) {
        let width = frame.area().width;
        let status = self.status_lines(width.into());
        let legend = legend();
        let legend_height = legend.width().div_ceil(usize::from(width).max(1));
        let [heading_area, page_area, rule_area, status_area, legend_area] = Layout::vertical([
            Constraint::Length(2),
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(status.len() as u16),
            Constraint::Length(legend_height as u16),
        ])
        .areas(frame.area());

        let heading = inert::visible(&words::heading(self.session), &[]).into_owned();
        frame.render_widget(Line::from(heading).bold(), heading_area);
        let below = self.draw_page(frame, page_area);
        frame.render_widget(rule(self.top, below, width.into()), rule_area);
        frame.render_widget(Text::from(status), status_area);
        frame.render_widget(
            Paragraph::new(legend).wrap(Wrap { trim: true }),
            legend_area,
        );
    }

    /// Returns how many of the call's lines lie below the screen.
    fn draw_page(&mut self, frame: &mut Frame<'_>, area: Rect) -> usize {
        self.page.take_if(|(width, _)| *width != area.width);
        let (_, lines) = self.page.get_or_insert_with(|| {
            let lines = match Card::of(self.session) {
                Some(card) => page::lines_of(&card, area.width.into()),
                None => vec![Line::from(
                    "That was the last call. Press q to quit, or u to undo.",
                )],
            };
            (area.width, lines)
        });
        self.height = usize::from(area.height).min(lines.len());
        self.top = self.top.min(lines.len() - self.height);
        let bottom = self.top + self.height;
        frame.render_widget(Text::from(lines[self.top..bottom].to_vec()), area);
        lines.len() - bottom
    }

    fn status_lines(&self, width: usize) -> Vec<Line<'static>> {
        let (tone, message) = &self.message;
        let mut lines = Vec::new();
        for part in page::wrapped(message, width).into_iter().take(2) {
            lines.push(Line::styled(part, page::style_of(*tone)));
        }
        if let Some(sample) = self.session.sample() {
            let parts = page::wrapped(&words::progress(&sample), width);
            lines.extend(parts.into_iter().map(Line::from));
        }
        lines
    }
}

/// The line under the call. What is out of sight may be the risky part, so it says so loudly.
fn rule(above: usize, below: usize, width: usize) -> Line<'static> {
    let mut line = Line::default();
    if below > 0 {
        let more = counted(below, "more line");
        line.push_span(format!(" {more} below: ↓ or space ").reversed());
    } else if above > 0 {
        line.push_span(format!(" {} above: ↑ or b ", counted(above, "line")));
    }
    line.push_span("─".repeat(width).dim());
    line
}

fn legend() -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in LEGEND {
        line.push_span(key.bold());
        line.push_span(format!(" {meaning}   "));
    }
    line
}
