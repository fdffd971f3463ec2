//! The review as a pull-request comment.
//!
//! The comment is made of pieces, each with a rank. They are admitted from the most important down until it is full,
//! and a last line counts what was left out.

use super::escape::{code, fence, html, prose};
use crate::present::cards::{self, Card, Part};
use crate::present::cells::{self, Cell};
use crate::present::sheets::{self, Sheet, SheetLine};
use crate::present::{summary, words};
use crate::report::{Change, Class, Effect, Field, Finding, Report, Rule, Section, Severity};
use crate::sorting::{Sort, grouped};

/// GitHub's limit for a comment.
pub const MAX_MARKDOWN: usize = 65_536;

const ROOM_FOR_LAST_LINE: usize = 512;

/// Beyond this many of its kind in one place, a piece ranks below the first few of everything else.
const FIRST_FEW: usize = 20;

/// A cell or a text diff has at most this many items.
const MAX_ITEMS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Verdict,
    Grave,
    Change,
    Further,
    Minor,
}

struct Piece {
    rank: Rank,
    /// What to call it when it is left out, if it counts by itself.
    noun: Option<&'static str>,
    text: String,
    /// The piece that must be in for this one to make sense.
    needs: Option<usize>,
}

struct Comment<'r> {
    report: &'r Report,
    pieces: Vec<Piece>,
}

pub fn markdown(report: &Report) -> String {
    let (mut comment, cards) = (Comment { report, pieces: Vec::new() }, cards::cards(report));
    let summary = summary::summary(report, &cards);
    comment.add(
        Rank::Verdict,
        None,
        None,
        format!("### {}\n\n{}\n\n", prose(summary.headline), summary.details.join(" ")),
    );
    let refused = report
        .refused
        .iter()
        .map(|refused| format!("{} was not reviewed. {}", code(&refused.name), prose(&refused.message)));
    let notices = report.plans.iter().flat_map(|plan| {
        let name = if report.plans.len() > 1 { format!("{}: ", code(&plan.name)) } else { String::new() };
        plan.notices.iter().map(move |notice| format!("{name}{}", prose(&notice.text)))
    });
    for (nth, text) in refused.chain(notices).enumerate() {
        comment.add(
            if nth < FIRST_FEW { Rank::Verdict } else { Rank::Further },
            Some("warning"),
            None,
            format!("> **Warning:** {text}\n\n"),
        );
    }
    for (nth, (handle, finding)) in cards::findings(report, &cards).into_iter().enumerate() {
        comment.finding(nth, handle.of(report), finding);
    }
    for part in cards.chunk_by(|a, b| a.part == b.part) {
        let rank = if part[0].part <= Part::Deferred {
            Rank::Grave
        } else if part[0].part == Part::ProbablyNoEffect {
            Rank::Further
        } else {
            Rank::Minor
        };
        let title = comment.add(rank, None, None, format!("#### {}\n\n", part[0].part.title()));
        match part[0].part {
            Part::QuietDrift => {
                _ = comment.add(rank, None, Some(title), format!("{}.\n\n", crate::count(part.len(), "resource")))
            }
            _ => part.iter().enumerate().for_each(|(nth, card)| {
                comment.card(
                    card,
                    if nth < 5 * FIRST_FEW { rank.max(Rank::Change) } else { rank.max(Rank::Further) },
                    title,
                )
            }),
        }
    }
    comment.fit()
}

impl Comment<'_> {
    fn add(&mut self, rank: Rank, noun: Option<&'static str>, needs: Option<usize>, text: String) -> usize {
        let rank = needs.map_or(rank, |needed| rank.max(self.pieces[needed].rank));
        self.pieces.push(Piece { rank, noun, text, needs });
        self.pieces.len() - 1
    }

    fn fit(self) -> String {
        const CLOSE: &str = "\n</details>\n\n";
        let mut order: Vec<_> = (0..self.pieces.len()).collect();
        order.order_by(|&at| self.pieces[at].rank);
        let (mut is_in, mut room, mut dropped) =
            (vec![false; order.len()], MAX_MARKDOWN - ROOM_FOR_LAST_LINE, Vec::new());
        let opens = |piece: &Piece| piece.text.starts_with("<details");
        for at in order {
            let piece = &self.pieces[at];
            let size = piece.text.len() + if opens(piece) { CLOSE.len() } else { 0 };
            is_in[at] = size <= room && piece.needs.is_none_or(|needed| is_in[needed]);
            if is_in[at] {
                room -= size;
            } else if let Some(noun) = piece.noun {
                dropped.push((noun, ()));
                // Once something ordinary does not fit, nothing less important may take its place.
                room = if size < MAX_MARKDOWN / 16 { 0 } else { room };
            }
        }
        let (mut text, mut open) = (String::new(), None);
        for (at, piece) in self.pieces.iter().enumerate().filter(|&(at, _)| is_in[at]) {
            if open.is_some_and(|open| piece.needs.is_none_or(|needed| needed < open)) {
                text += CLOSE;
                open = None;
            }
            open = if opens(piece) { Some(at) } else { open };
            text += &piece.text;
        }
        text += open.map_or("", |_| CLOSE);
        if !dropped.is_empty() {
            let counts: Vec<_> =
                grouped(dropped).into_iter().map(|(noun, all)| crate::count(all.len(), noun)).collect();
            text += &format!(
                "\n**This comment is not the whole review.** Left out to fit its size limit: {}. `--format html` has everything.\n",
                counts.join(", ")
            );
        }
        text
    }

    fn finding(&mut self, nth: usize, section: &Section, finding: &Finding) {
        let rank = match finding.severity {
            Severity::Low => Rank::Minor,
            _ if nth < 2 * FIRST_FEW => Rank::Grave,
            _ => Rank::Further,
        };
        let (title, place) = (prose(&finding.title), code(words::place(self.report, section)));
        let text = format!(
            "**{title}** ({}, `{}`) in {place}\\\n{} Fix: {}\n\n",
            finding.severity.key(),
            finding.code.key(),
            prose(format_args!("Cause: {}", finding.cause)),
            prose(&finding.fix)
        );
        let at = self.add(rank, Some("finding"), None, text);
        if !finding.hcl.is_empty() {
            self.add(Rank::Minor, None, Some(at), fence("hcl", finding.hcl.iter().map(ToString::to_string)) + "\n");
        }
    }

    fn card(&mut self, card: &Card, rank: Rank, title: usize) {
        let section = card.handle.of(self.report);
        let outcome = words::outcome(section, card.is_group());
        let outcome = if section.action.destroys() { format!("<b>{outcome}</b>") } else { outcome };
        let is_open =
            card.part == Part::Changes && (!section.is_one_sided() || section.rules.iter().any(Rule::is_notable));
        let heading = format!(
            "<details{}><summary><code>{}</code> {outcome}</summary>\n\n",
            if is_open { " open" } else { "" },
            html(words::place(self.report, section))
        );
        let opens = card.traffic(self.report).iter().any(|line| line.effect == Effect::Opened);
        let own = if card.part == Part::Changes && (section.action.destroys() || opens) {
            rank.min(Rank::Change)
        } else {
            rank
        };
        let noun = if card.part.is_to_approve() { "changed resource" } else { "other resource" };
        let card_at = Some(self.add(own, Some(noun), Some(title), heading));
        let ranked = |nth: usize| if nth < FIRST_FEW { Rank::Change } else { Rank::Further };

        for note in &section.notes {
            self.add(Rank::Change, Some("note"), card_at, format!("- Note: {}\n", prose(note)));
        }
        for (nth, line) in card.traffic(self.report).into_iter().enumerate() {
            let text =
                format!("- **{}** {} ({})\n", words::effect(line), code(&line.summary), prose(words::deciders(line)));
            self.add(ranked(nth), Some("traffic line"), card_at, text);
        }
        if let Some(status) = section.traffic_status {
            self.add(Rank::Change, Some("note"), card_at, format!("- {}\n", words::traffic_status(status)));
        }
        let (known, unknown) = words::attributes(section);
        for (key, value) in known {
            self.add(
                Rank::Further,
                Some("attribute"),
                card_at,
                format!("- {}\n", code(format_args!("{key} = {value}"))),
            );
        }
        if !unknown.is_empty() {
            self.add(Rank::Minor, None, card_at, format!("- Known after apply: {}\n", code(words::join(&unknown))));
        }
        for (nth, field) in section.attributes.iter().filter(|field| field.change == Class::Changed).enumerate() {
            let lines =
                field.lines.iter().take(MAX_ITEMS).map(|line| {
                    format!("{} {}", if line.change.is_real() { line.change.sign() } else { " " }, line.text)
                });
            let more =
                (field.lines.len() > MAX_ITEMS).then(|| format!("  … {} more lines", field.lines.len() - MAX_ITEMS));
            let text = if field.lines.is_empty() {
                change(field)
            } else {
                format!("{}\n\n{}", code(words::path(&field.path)), fence("diff", lines.chain(more)))
            };
            self.add(ranked(nth), Some("attribute"), card_at, format!("- {text}\n"));
        }
        for sheet in sheets::sheets(section, &|rule| rule.change.is_real()) {
            let rows: Vec<_> = sheet.lines.iter().map(|line| row(&sheet, line)).collect();
            let has_more = rows.iter().any(|row| !row.1.is_empty());
            let titles: Vec<_> = sheet
                .table
                .columns
                .iter()
                .map(|column| prose(&column.title))
                .chain(has_more.then(|| "Also".to_owned()))
                .collect();
            let head = format!(
                "\n| | {} |{}\n|-|-|{}\n",
                code(&sheet.title.name),
                titles.iter().map(|title| format!(" {title} |")).collect::<String>(),
                "-|".repeat(titles.len())
            );
            let head = Some(self.add(Rank::Change, None, card_at, head));
            for (nth, (cells, more)) in rows.into_iter().enumerate() {
                self.add(
                    ranked(nth),
                    Some("rule"),
                    head,
                    format!("| {cells} |{}\n", if has_more { format!(" {more} |") } else { String::new() }),
                );
            }
        }
        let folds = section.folds.iter().map(|fold| (fold.change, words::fold(fold, words::noun(section))));
        for (change, line) in words::dismissed(&section.attributes).into_iter().chain(folds) {
            let (rank, noun) =
                if change == Change::LikelyNoise { (Rank::Change, Some("note")) } else { (Rank::Minor, None) };
            self.add(rank, noun, card_at, format!("\n{}\n", prose(line)));
        }
        for member in card.members.iter().map(|member| member.of(self.report)) {
            let text = format!(
                "\n{}: {}.{}\n",
                code(words::place(self.report, member)),
                words::outcome(member, false),
                member.notes.iter().map(|note| format!(" {}", prose(note))).collect::<String>()
            );
            self.add(Rank::Further, Some("standalone rule resource"), card_at, text);
        }
    }
}

fn cell(cell: &Cell) -> String {
    let chip = |chip: &cells::Chip| match chip.change {
        Change::Removed => format!("<del>{}</del>", code(&chip.text)),
        Change::Added => format!("<ins>+{}</ins>", code(&chip.text)),
        _ => code(&chip.text),
    };
    let cut = (cell.chips.len() > MAX_ITEMS).then(|| format!("**and {} more**", cell.chips.len() - MAX_ITEMS));
    let more = (cell.more > 0).then(|| format!("({} unchanged)", cell.more));
    cell.chips.iter().take(MAX_ITEMS).map(chip).chain(cut).chain(more).collect::<Vec<_>>().join(" ")
}

fn change(field: &Field) -> String {
    let lines = field
        .lines
        .iter()
        .filter(|line| line.change.is_real())
        .map(|line| cells::Chip { change: line.change, text: line.text.clone() });
    let values = if field.lines.is_empty() { Cell::of_field(field) } else { Cell { chips: lines.collect(), more: 0 } };
    let note = field.note.as_ref().map(|note| format!(" ({})", prose(note))).unwrap_or_default();
    format!("{}: {}{note}", code(words::path(&field.path)), cell(&values))
}

/// The cells of a row, and what goes in a last column.
fn row(sheet: &Sheet, line: &SheetLine) -> (String, String) {
    let (rule, row) = (line.rule, cells::row(line.table, line.rule));
    let badge = if rule.change.is_real() { format!("**{}**", rule.change.key()) } else { "in".to_owned() };
    let mut label =
        rule.was.as_ref().map(|was| format!("<del>{}</del> ", code(was))).unwrap_or_default() + &code(&rule.label);
    let mut values: Vec<_> = row.cells.iter().map(cell).collect();
    if sheet.is_heading(line) {
        let filled = line.table.columns.iter().zip(values).filter(|(_, value)| !value.is_empty());
        label.extend(filled.map(|(column, value)| format!(" · {} {value}", prose(&column.title))));
        values = vec![String::new(); sheet.table.columns.len()];
    }
    let notes = rule.moved.iter().map(|moved| &moved.summary).chain(&rule.note).map(prose);
    let more: Vec<_> = notes
        .chain(row.others.iter().map(|field| change(field)))
        .chain(cells::rest(line.table, rule).map(code))
        .collect();
    ([badge, label].into_iter().chain(values).collect::<Vec<_>>().join(" | "), more.join("<br>"))
}
