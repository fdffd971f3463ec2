//! The engine's side of the worker. It keeps nothing between requests, so it can be stopped at any time.

use std::cell::Cell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, FileReaderSync, MessageEvent};

use super::welcome::EXAMPLES;
use crate::input::{self, MAX_BYTES, Refusal};
use crate::report::{Detail, Probe, Report, Revealed, Text};
use crate::review::{self, Connection, Plans, Source};
use crate::{say, share};

/// Above this size the changes are sent ahead of the unchanged rules and the drift.
const LARGE: usize = 1 << 20;

/// A file is read in parts of this size, to report progress and to keep a second copy of it out of memory.
const PART: f64 = (32 << 20) as f64;

const WARM_UP_ROUNDS: u32 = 24;

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    /// The whole review of a small plan, or the first part of a large one's.
    Review,
    Complete,
    Reveal,
    Test(Connection),
}

/// Posted along with the files that it names.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub job: u32,
    pub task: Task,
    /// Each file's name, and whether it was only found in a folder.
    pub files: Vec<(String, bool)>,
    /// Those of the review on screen, since a browser may read a file that has been written anew without a word.
    pub digests: Vec<Text>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Progress(u8),
    /// A report for the page to draw out of sight, so that its code is compiled by the time that it is needed.
    Rehearsal(Report),
    Reviewed(Report),
    /// The file was a report already.
    Opened(Report),
    Revealed(Revealed),
    Tested(Result<Vec<Probe>, Text>),
    Failed(Vec<Text>),
}

pub(super) fn serve(scope: DedicatedWorkerGlobalScope) {
    let (poster, is_asked) = (scope.clone(), Rc::new(Cell::new(false)));
    warm_up(scope.clone(), 0, Rc::clone(&is_asked));
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        is_asked.set(true);
        let message: Array = event.data().unchecked_into();
        let Some(request) =
            message.get(0).as_string().and_then(|json| serde_json::from_slice::<Request>(json.as_bytes()).ok())
        else {
            return;
        };
        answer(&request, &message.get(1).unchecked_into(), &|reply| post(&poster, request.job, &reply));
    });
    scope.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

fn post(scope: &DedicatedWorkerGlobalScope, job: u32, reply: &Reply) {
    let bytes = Uint8Array::from(&serde_json::to_vec(&(job, reply)).unwrap_or_default()[..]);
    _ = scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
}

/// Browsers compile WebAssembly when it first runs and optimise it once it is hot, and they map memory when it is first
/// touched. So the examples are reviewed while the user finds their file, in rounds that the first request ends.
fn warm_up(scope: DedicatedWorkerGlobalScope, round: u32, is_asked: Rc<Cell<bool>>) {
    let run = move || {
        if is_asked.get() {
            return;
        }
        // The first pass over a plan is mostly spent on the copies of its values, which the examples leave out.
        let padded = EXAMPLES.each_ref().map(|example| format!("{{\"copy\":{},{}", example.plan, &example.plan[1..]));
        let sources = padded.each_ref().map(|plan| Source::new("example", Ok(plan.as_bytes())));
        let report = Plans::read(&sources).report(Detail::Brief);
        match round {
            0 => post(&scope, 0, &Reply::Rehearsal(report)),
            1 => drop(std::hint::black_box(vec![1u8; PART as usize])),
            WARM_UP_ROUNDS.. => return,
            _ => {}
        }
        warm_up(scope, round + 1, is_asked);
    };
    Timeout::new(0, run).forget();
}

fn answer(request: &Request, files: &Array, post: &dyn Fn(Reply)) {
    let files: Vec<File> = files.iter().map(JsCast::unchecked_into).collect();
    let (total, mut done) = (files.iter().map(|file| file.size()).sum::<f64>(), 0.0);
    let mut advance = |bytes: f64| {
        done += bytes;
        post(Reply::Progress((done / total * 100.0) as u8));
    };
    let is_wanted = |((name, in_folder), file): &(&(String, bool), &File)| {
        !in_folder
            || part(file, 0.0, input::HEAD_BYTES as f64)
                .is_none_or(|head| input::belongs_in_folder(name, &head.to_vec()))
    };
    let named = request.files.iter().zip(&files).filter(is_wanted);
    let contents: Vec<_> = named.map(|((name, _), file)| (name, read(file, &mut advance))).collect();
    let opened = if let [(_, Ok(bytes))] = &contents[..] { share::open_file(bytes) } else { None };
    match opened {
        Some(Ok(report)) => return post(Reply::Opened(report)),
        Some(Err(error)) => return post(Reply::Failed(vec![say!("{error}")])),
        None if contents.is_empty() => return post(Reply::Failed(vec![say!("{}", Refusal::EmptyFolder)])),
        None => {}
    }

    let sources: Vec<_> =
        contents.iter().map(|(name, bytes)| Source::new(name, bytes.as_deref().map_err(Refusal::clone))).collect();
    let plans = Plans::read(&sources);
    let checked = |report: Report| match report.plans.is_empty() {
        true => {
            Reply::Failed(report.refused.iter().map(|refused| say!("{}: {}", refused.name, refused.message)).collect())
        }
        false => Reply::Reviewed(report),
    };
    let has_changed = || {
        let readable = contents.iter().filter_map(|(_, bytes)| bytes.as_ref().ok());
        let digests: Vec<_> =
            readable.filter(|_| !request.digests.is_empty()).map(|bytes| review::sha256(bytes)).collect();
        contents.iter().any(|(_, bytes)| matches!(bytes, Err(Refusal::Inaccessible(_))))
            || request.digests.iter().any(|digest| !digests.contains(digest))
    };
    match &request.task {
        Task::Review if total as usize > LARGE => post(checked(plans.report(Detail::First))),
        Task::Review => post(checked(plans.report_to_share(Detail::Full))),
        _ if has_changed() => {
            post(Reply::Failed(vec!["The plan's file has changed or gone since it was opened. Open it again.".into()]));
        }
        Task::Complete => post(checked(plans.report_to_share(Detail::Full))),
        Task::Reveal => post(Reply::Revealed(plans.reveal())),
        Task::Test(connection) => post(Reply::Tested(plans.test(connection))),
    }
}

fn part(file: &File, start: f64, length: f64) -> Option<Uint8Array> {
    let slice = file.slice_with_f64_and_f64(start, start + length).ok()?;
    Some(Uint8Array::new(&FileReaderSync::new().ok()?.read_as_array_buffer(&slice).ok()?.into()))
}

fn read(file: &File, advance: &mut dyn FnMut(f64)) -> Result<Vec<u8>, Refusal> {
    if file.size() > MAX_BYTES as f64 {
        return Err(Refusal::TooLarge);
    }
    let mut bytes = Vec::new();
    while bytes.len() < file.size() as usize {
        let (filled, part) = (bytes.len(), part(file, bytes.len() as f64, PART).filter(|part| part.length() > 0));
        let part = part.ok_or_else(|| Refusal::Inaccessible("the browser was refused access".to_owned()))?;
        bytes.reserve_exact(file.size() as usize - filled);
        bytes.resize(filled + part.length() as usize, 0);
        part.copy_to(&mut bytes[filled..]);
        advance(part.length().into());
    }
    Ok(bytes)
}
