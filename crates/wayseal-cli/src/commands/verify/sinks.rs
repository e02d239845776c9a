//! Where the records of `wayseal verify` go.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use wayseal::Verdict;
use wayseal::wire::Spdu;
use wayseal_capture::live::Control;
use wayseal_report::TrafficReport;
use wayseal_service::{Monitor, Output};
use wayseal_verify::survey::{SenderActivity, Senders, Survey};
use wayseal_verify::{Record, Selection, Summary, Tally};

use super::annotation::Annotation;
use super::arguments::{Arguments, Grouping, InputFile};
use crate::output::rows::RowPrinter;
use crate::output::{complain, file};
use crate::udp::{self, Outlet};
use crate::{Status, advice, input, report};

const MAX_SENDER_ROWS: usize = 500_000;

pub(super) struct Sinks {
    pub(super) printer: RowPrinter,
    /// Of all frames, selected or not.
    pub(super) tally: Tally<Verdict>,
    /// Left out where nobody would see it.
    pub(super) summary: Option<Summary>,
    selection: Selection,
    /// With them, frames have no rows of their own.
    senders: Option<Senders>,
    survey: Option<Survey>,
    annotation: Option<Annotation>,
    outlet: Option<Outlet>,
    /// That of `--out`.
    pub(super) topic: Option<Box<dyn Output>>,
    /// Only live input has one.
    pub(super) monitor: Option<Monitor>,
}

impl Sinks {
    /// Fails now if a file could not be written later.
    pub(super) fn new(arguments: &Arguments, files: &[InputFile]) -> Result<Self> {
        arguments
            .trust_files()
            .chain(files.iter().map(|it| &it.path))
            .for_each(|it| _ = input::note(it));
        arguments.report.as_deref().map(report::check_place).transpose()?;
        if let (Some(report), Some(copy)) = (&arguments.report, &arguments.annotate) {
            ensure!(
                !file::is_same_place(report, copy),
                "--report and --annotate need different files"
            );
        }
        let is_by_sender = arguments.by == Grouping::Sender;
        let format = arguments.style().map(|style| match is_by_sender {
            true => SenderActivity::format(style),
            false => Record::format(style, arguments.payload),
        });
        let authorities = |is_wanted: bool| is_wanted.then(|| arguments.authorities()).transpose();
        Ok(Self {
            summary: (format.is_none() || arguments.report.is_some()).then(Summary::default),
            printer: RowPrinter::new(format),
            tally: Tally::default(),
            selection: arguments.selection(),
            senders: authorities(is_by_sender)?.map(|it| Senders::new(it, MAX_SENDER_ROWS)),
            survey: authorities(arguments.report.is_some())?.map(Survey::new),
            annotation: arguments
                .annotate
                .as_deref()
                .map(|it| Annotation::start(it, files))
                .transpose()?,
            outlet: arguments.forward.map(Outlet::new).transpose()?,
            topic: None,
            monitor: None,
        })
    }

    pub(super) fn add(&mut self, input: usize, path: &Path, records: &[Record]) -> io::Result<()> {
        match self.monitor.clone() {
            Some(monitor) => monitor.count(records, || self.write(input, path, records)),
            None => self.write(input, path, records),
        }
    }

    fn write(&mut self, input: usize, path: &Path, records: &[Record]) -> io::Result<()> {
        for record in records {
            self.tally.add(record);
            if let Some(outlet) =
                self.outlet.as_ref().filter(|_| record.verdict() == Verdict::Valid)
            {
                forward(outlet, record)?;
            }
        }
        self.annotation.iter_mut().try_for_each(|it| it.add(input, path, records))?;
        let is_taken = |record: &&Record| self.selection.takes(record);
        let selected: Cow<_> = match records.iter().all(|it| is_taken(&it)) {
            true => records.into(),
            false => records.iter().filter(is_taken).cloned().collect(),
        };
        for record in selected.iter() {
            self.summary.iter_mut().for_each(|summary| summary.add(record));
            self.survey.iter_mut().for_each(|survey| survey.add(record));
            self.senders.iter_mut().for_each(|senders| senders.add(record));
        }
        self.topic.iter_mut().try_for_each(|topic| topic.write(&selected))?;
        if self.senders.is_some() {
            Ok(())
        } else {
            self.printer.print(input, &path.to_string_lossy(), &selected)
        }
    }

    /// Writes what had to wait for the last record.
    pub(super) fn finish_rows(&mut self) -> Result<()> {
        self.topic.iter_mut().try_for_each(|topic| topic.finish())?;
        self.annotation.take().map(Annotation::finish).transpose()?;
        let Some(senders) = self.senders.take() else { return Ok(self.printer.close::<Record>()?) };
        let has_more = senders.has_more();
        self.printer.print(0, "", &senders.into_rows())?;
        self.printer.close::<SenderActivity>()?;
        ensure!(
            !has_more,
            "only the first {MAX_SENDER_ROWS} senders have a row; filter or split the input"
        );
        Ok(())
    }

    /// Returns whether there was a summary to print.
    pub(super) fn print_summary(&mut self, inputs: usize, control: &Control) -> io::Result<bool> {
        let printer = &self.printer;
        let is_wanted = control.is_stopped() || (printer.has_begun() && !printer.has_rows());
        let Some(summary) = self.summary.as_mut().filter(|_| is_wanted) else { return Ok(false) };
        summary.dropped = control.is_stopped().then(|| control.dropped());
        // Rows are all that standard output may hold.
        let out: &mut dyn Write =
            if printer.has_rows() { &mut io::stderr() } else { &mut io::stdout() };
        summary.write(out, inputs)?;
        let advice = advice::on_run(summary);
        if !advice.is_empty() {
            writeln!(out, "\n{}", advice.join("\n"))?;
        }
        Ok(true)
    }

    pub(super) fn write_report(
        &self,
        arguments: &Arguments,
        files: &[InputFile],
        reading: Status,
    ) -> Result<()> {
        let (Some(path), Some(summary), Some(survey)) =
            (&arguments.report, &self.summary, &self.survey)
        else {
            return Ok(());
        };
        let general = |(verdict, _)| Some(format!("{verdict}: {}", advice::on_verdict(verdict)?));
        let advice = &mut advice::on_run(summary);
        advice.extend(summary.verdicts().into_iter().filter_map(general));
        let inputs: &Vec<_> = &files.iter().map(|it| it.path.to_string_lossy().into()).collect();
        let is_incomplete = reading != Status::Passed;
        report::write(
            path,
            &TrafficReport {
                inputs,
                summary,
                survey,
                advice,
                remedy: advice::on_verdict,
                is_incomplete,
            }
            .page()?,
        )
    }
}

fn forward(outlet: &Outlet, record: &Record) -> io::Result<()> {
    // Nothing has checked what follows an SPDU. A datagram was cut to its message when it was read.
    let is_datagram = !std::ptr::eq(record.received, record.spdu);
    let alone = || Spdu::parse(record.spdu).map_or(record.spdu, |it| it.bytes);
    let message = if is_datagram { record.received } else { alone() };
    if message.len() > udp::MAX_DATAGRAM_LEN {
        complain(format_args!("item {} is too long to forward in a datagram", record.item));
        return Ok(());
    }
    outlet.send(message)
}

/// The sinks, as the output of a topic at this address.
pub(super) struct FromTopic<'a>(pub(super) &'a mut Sinks, pub(super) &'a Path);

impl Output for FromTopic<'_> {
    fn write(&mut self, records: &[Record]) -> io::Result<()> {
        self.0.add(0, self.1, records)
    }

    fn is_backed_up(&self) -> bool {
        self.0.topic.as_ref().is_some_and(|topic| topic.is_backed_up())
    }

    fn seal(&mut self) {
        self.0.topic.iter_mut().for_each(|topic| topic.seal());
    }

    fn is_stored(&mut self) -> io::Result<bool> {
        self.0.topic.as_mut().map_or(Ok(true), |topic| topic.is_stored())
    }
}
