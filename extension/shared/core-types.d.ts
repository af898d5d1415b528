// Written from the Rust types by `UPDATE_DOCS=1 cargo test -p tabwarden-core`.

export type WorkerMethods = {
  attachDebugger: { params: AttachDebugger, result: Unused },
  detachDebugger: { params: DetachDebugger, result: Unused },
  getTab: { params: GetTab, result: ChromeTab },
  openBlankTab: { params: OpenBlankTab, result: number },
  navigateTab: { params: NavigateTab, result: Unused },
  closeTab: { params: CloseTab, result: Unused },
  askToCloseTab: { params: AskToCloseTab, result: Unused },
  leavePage: { params: LeavePage, result: Unused },
  showTab: { params: ShowTab, result: Unused },
  keepInBackground: { params: KeepInBackground, result: Unused },
  undoActivation: { params: UndoActivation, result: Unused },
  sizeViewport: { params: SizeViewport, result: Unused },
  injectReader: { params: InjectReader, result: boolean },
  ensureReader: { params: EnsureReader, result: boolean },
  removeForeignFrames: { params: RemoveForeignFrames, result: boolean },
  showStrip: { params: ShowStrip, result: Unused },
  groupTab: { params: GroupTab, result: Unused },
  pointInTab: { params: PointInTab, result: boolean },
  relayPickers: { params: RelayPickers, result: Unused },
  answerPicker: { params: AnswerPicker, result: Unused },
  recordDeeds: { params: RecordDeeds, result: Unused },
  replaceBlockRules: { params: ReplaceBlockRules, result: Unused },
  awaitBlockRules: { params: AwaitBlockRules, result: Unused },
  findHeldDownloads: { params: FindHeldDownloads, result: Array<HeldDownload> },
  fitImage: { params: FitImage, result: Picture },
  startScript: { params: StartScript, result: ScriptMessage | null },
  answerScript: { params: AnswerScript, result: ScriptMessage | null },
  endScript: { params: EndScript, result: Unused },
  store: { params: Store, result: Unused },
  reloadExtension: { params: ReloadExtension, result: Unused },
  showOwnProfile: { params: ShowOwnProfile, result: Unused },
  showFleet: { params: ShowFleet, result: Unused },
  showLesson: { params: ShowLesson, result: Unused },
  showToViewers: { params: ShowToViewers, result: Unused },
  finishCommand: { params: FinishCommand, result: Unused },
  openPanel: { params: OpenPanel, result: Unused },
  sendCommand: { params: SendCommand, result: Unused },
};

export type FrameMethods = {
  identify: { params: Identify, result: Identity },
  snapshot: { params: TakeSnapshot, result: Snapshot },
  markdown: { params: ReadMarkdown, result: Markdown },
  frames: { params: ListFrames, result: Array<Control> },
  frameAddresses: { params: ListFrameAddresses, result: Array<string> },
  viewport: { params: MeasureViewport, result: Viewport },
  device: { params: ReadDevice, result: Device },
  controlBoxes: { params: ListControlBoxes, result: Array<ControlBox> },
  fetchPdf: { params: FetchPdf, result: FetchedPdf },
  fetchText: { params: FetchText, result: Unredacted | null },
  toolSupport: { params: CheckToolSupport, result: ToolSupport },
  resolve: { params: Resolve, result: Control | null },
  find: { params: Find, result: Found },
  findNth: { params: FindNth, result: Control | null },
  nearest: { params: FindNearest, result: Array<Candidate> },
  elementAt: { params: ElementAt, result: Control | null },
  focused: { params: FindFocused, result: Control | null },
  picked: { params: FindPicked, result: Picked | null },
  body: { params: FindBody, result: Control },
  startWatching: { params: StartWatching, result: boolean },
  expectConfirmedForm: { params: ExpectConfirmedForm, result: Unused },
  takeCopied: { params: TakeCopied, result: Clip | null },
  nextFrame: { params: NextFrame, result: Unused },
  untilQuiet: { params: UntilQuiet, result: FrameEffects },
  hasSetTimers: { params: HasSetTimers, result: boolean },
  clickLanded: { params: ClickLanded, result: boolean },
  mask: { params: Mask, result: boolean },
  endStep: { params: EndStep, result: Unused },
  rest: { params: Rest, result: Unused },
  planScroll: { params: PlanScroll, result: ScrollPlan },
  innerScroller: { params: FindInnerScroller, result: Control | null },
  wheelMoved: { params: WheelMoved, result: boolean },
  menu: { params: InspectMenu, result: Menu },
  refuseOption: { params: RefuseOption, result: Unused },
  sweepMenu: { params: SweepMenu, result: Sweep },
  expectClipboardKey: { params: ExpectClipboardKey, result: Unused },
  blur: { params: Blur, result: Unused },
  prepareForKey: { params: PrepareForKey, result: Control | null },
  endTyping: { params: EndTyping, result: TypingEnd },
  scroll: { params: Scroll, result: ScrollPosition | null },
  stageFilePart: { params: StageFilePart, result: Unused },
  giveFiles: { params: GiveFiles, result: Unused },
};

export type ElementMethods = {
  describe: { params: Describe, result: Control },
  durable: { params: MakeDurable, result: Durable },
  text: { params: ReadText, result: string },
  isShown: { params: IsShown, result: boolean },
  frameOrigin: { params: MeasureFrame, result: FrameOrigin },
  bringIntoView: { params: BringIntoView, result: [number, number, number, number] },
  textField: { params: FindTextField, result: TextField },
  value: { params: ReadValue, result: Unredacted },
  holdsOnly: { params: HoldsOnly, result: boolean },
  nativeSelect: { params: FindNativeSelect, result: Control | null },
  chosenLabels: { params: ReadChosenLabels, result: Array<string> },
  dropdown: { params: FindDropdown, result: Control | null },
  beginChoosing: { params: BeginChoosing, result: Unused },
  planSteps: { params: PlanSteps, result: Stepping },
  valueAfterStep: { params: ValueAfterStep, result: number },
  planSegments: { params: PlanSegments, result: Array<Segment> },
  toggle: { params: FindToggle, result: Control },
  toggleState: { params: ReadToggleState, result: ToggleState },
  fileInput: { params: FindFileInput, result: Control | null },
  submission: { params: DigestSubmission, result: Unredacted | null },
  aim: { params: Aim, result: Point },
  aimThrough: { params: AimThrough, result: Point },
  focus: { params: Focus, result: boolean },
  selectIfKeysAreIgnored: { params: SelectIfKeysAreIgnored, result: boolean },
  guardKeys: { params: GuardKeys, result: GuardedField },
  ensureSelection: { params: EnsureSelection, result: boolean },
  paste: { params: Paste, result: boolean },
  copy: { params: CopySelection, result: Unredacted | null },
  probeDropZone: { params: ProbeDropZone, result: DropZone },
  dropFiles: { params: DropFiles, result: Unused },
  watchWheel: { params: WatchWheel, result: Unused },
  setFormatted: { params: SetFormatted, result: Unredacted },
  chooseOptions: { params: ChooseOptions, result: Array<string> },
};

export type SecretMethods = {
  secretPlace: { params: InspectSecretPlace, result: SecretPlace },
  seal: { params: Seal, result: boolean },
  isSealed: { params: IsSealed, result: boolean },
  admitScript: { params: AdmitScript, result: boolean },
  hideSecrets: { params: HideSecrets, result: Unused },
  fillSecret: { params: FillSecret, result: Filling },
};

export type TableMethods = {
  findTables: { params: FindTables, result: Array<FoundTable> },
  tableAt: { params: FindTableAt, result: FoundTable | null },
  tableUnderWay: { params: FindTableUnderWay, result: FoundTable | null },
  beginTable: { params: BeginTable, result: Unused },
  readRows: { params: ReadRows, result: Progress },
  sweepRows: { params: SweepRows, result: Progress },
  takeRows: { params: TakeRows, result: TakenRows },
  inspectNext: { params: InspectNext, result: NextControl },
};

export type Act = { "is": "hover" } | { "is": "click", count: number, } | { "is": "type", text: string | null, } | { "is": "press", keys: string, } | { "is": "select", values: Array<string>, } | { "is": "check", on: boolean, } | { "is": "upload", names: Array<string>, } | { "is": "drag", onto: DeedTarget, } | { "is": "dialog", accepts: boolean, text: string | null, question: string, };

/**
 * Says whether an agent's script may run. If so, the document can't be sealed any more.
 */
export type AdmitScript = Record<symbol, never>;

export type AfterTyping = "commit" | "enter" | "nothing";

/**
 * Scrolls it into view, and finds a point at which nothing covers it.
 */
export type Aim = { purpose: Purpose, };

/**
 * Turns a point inside this `<iframe>` into one of the document around it.
 */
export type AimThrough = { x: number, y: number, };

export type Alignment = "nearest" | "center";

export type Answer = "once" | "always" | "deny";

export type AnswerPicker = { tabId: number, id: string, choice: Choice, };

/**
 * Answers the script's last message, and gives its next one.
 */
export type AnswerScript = { id: string, answer: ScriptAnswer, };

export type Approvals = {
/**
 * An agent has at most one.
 */
passes: Array<Pass>,
/**
 * Those that are always allowed.
 */
writes: Array<WriteKind>, };

/**
 * As the tab's own close button does: the page may ask whether to leave it.
 */
export type AskToCloseTab = { tabId: number, };

export type AttachDebugger = { tabId: number, };

/**
 * Ends once Chrome enforces the rules last asked for.
 */
export type AwaitBlockRules = Record<symbol, never>;

/**
 * Notes what the page shows before this dropdown opens.
 */
export type BeginChoosing = Record<symbol, never>;

/**
 * `after_next`: if the last table has only grown, the rows that were taken of it are not given again.
 */
export type BeginTable = { number: number, agent: string, afterNext: boolean, };

/**
 * The condition of a `declarativeNetRequest` rule.
 */
export type BlockCondition = { resourceTypes: Array<BlockedResource>, tabIds?: Array<number>, excludedTabIds?: Array<number>, urlFilter?: string, requestDomains?: Array<string>, excludedRequestDomains?: Array<string>, initiatorDomains?: Array<string>, requestMethods?: Array<BlockedMethod>, };

export type BlockedMethod = "post" | "put" | "patch" | "delete" | "other";

export type BlockedResource = "main_frame" | "sub_frame" | "object" | "xmlhttprequest" | "other";

export type Blur = Record<symbol, never>;

/**
 * An agent's request for one of the owner's tabs.
 */
export type BorrowRequest = { id: number, agent: string, reason: string, };

/**
 * Gives its left, top, right and bottom. It scrolls only as far as looking at the element takes.
 */
export type BringIntoView = { align: Alignment, };

/**
 * What keeps a page from being quiet.
 */
export type Busy = "timer" | "animation" | "changes" | "socket" | "message";

/**
 * An element that a target may have meant, and the text of its row if that helps to tell.
 */
export type Candidate = { control: Control, row: string, };

/**
 * What is wrong with the records from `first` to `last`.
 */
export type ChainFault = { kind: ChainFaultKind, first: number, last: number, };

export type ChainFaultKind = "edited" | "removed" | "lost" | "no_head";

export type CheckToolSupport = Record<symbol, never>;

/**
 * The owner's answer to a [`Chooser`].
 */
export type Choice = { "kind": "cancel" } | { "kind": "list", index: number, } | { "kind": "value", value: string, } | { "kind": "files", files: Array<ChosenFile>, } | { "kind": "sign_in", user: string, password: string, };

/**
 * Gives the labels of the options.
 */
export type ChooseOptions = { values: Array<string>, };

export type Chooser = { "kind": "list", options: Array<ListOption>, } | { "kind": "value", input_type: string, value: string, min: string, max: string, step: string, } | { "kind": "files", multiple: boolean, } | { "kind": "sign_in", origin: string, };

export type ChosenFile = { name: string, media_type: string, base64: string, };

export type ChromeTab = {
/**
 * Empty before the tab's first page.
 */
url: Unredacted, title: Unredacted, loaded: boolean,
/**
 * It is on its way to another address.
 */
navigating: boolean, discarded: boolean,
/**
 * It is the front tab of its window.
 */
active: boolean, };

/**
 * Whether the click that was aimed has arrived. One that missed was swallowed, and is a refusal.
 */
export type ClickLanded = Record<symbol, never>;

/**
 * What has been copied.
 */
export type Clip = {
/**
 * Of the page that it came from, whose scripts may read it back.
 */
origin: Unredacted,
/**
 * By media type.
 */
texts: { [key in string]: Unredacted }, };

export type ClipboardUse = "copy" | "cut" | "paste";

export type CloseTab = { tabId: number, };

export type Code = "stale_ref" | "not_found" | "ambiguous" | "covered" | "not_actionable" | "dialog_open" | "navigation_failed" | "no_tab" | "crashed" | "unresponsive" | "read_first" | "script_error" | "outcome_unknown" | "human_control" | "stopped" | "busy" | "starting" | "full" | "timeout" | "pending" | "denied" | "switched_off" | "bad_request" | "unavailable";

/**
 * A button in the panel, the options page or the strip.
 */
export type Command = { "do": "take_control", tab: string, } | { "do": "return_to_agents", tab: string, } | { "do": "close_tab", tab: string, } | { "do": "share", tab_id: number, } | { "do": "lend", request: number, tab_id: number | null, } | { "do": "unshare", tab: string, } | { "do": "show", tab: string, } | { "do": "stop_agent", agent: string,
/**
 * Filled in by the profile that knows it, for the others.
 */
process?: string | null, } | { "do": "resume_agent", agent: string, } | { "do": "stop_all" } | { "do": "resume_all" } | { "do": "answer", question: number, answer: Answer, } | { "do": "set", key: string, value: string, } | { "do": "edit_list", key: string, edit: ListEdit, } | { "do": "revoke", grant: Grant, } | { "do": "revoke_write", kind: WriteKind, } | { "do": "answer_pass", request: number, approved: Terms | null, } | { "do": "end_pass", agent: string, } | { "do": "change_secrets", change: SecretChange, } | { "do": "drive", tab: string, input: OwnerInput, } | { "do": "point", tab: string, x: number, y: number, scroll: [number, number] | null, } | { "do": "send_pick", tab: string, note: string, } | { "do": "decline_pick", tab: string, } | { "do": "teach", tab_id: number, } | { "do": "finish_teaching" } | { "do": "discard_lesson" } | { "do": "save_lesson", name: string, removed: Array<number>, params: { [key in string]: string }, } | { "do": "list_flows" } | { "do": "run_flow", name: string, values: { [key in string]: string }, } | { "do": "new_profile", name?: string | null, } | { "do": "stop_profile" } | { "do": "remove_profile" } | { "do": "rename_profile", name: string, } | { "do": "make_default" } | { "do": "audit", filter: Filter, } | { "do": "verify_log" } | { "do": "export_log", filter: Filter, };

/**
 * What a [`Command`] gives back.
 */
export type CommandOutput = null | string | Array<Entry> | Verification | CsvPiece | FlowList;

/**
 * A control that an agent wants to use, and that the owner is asked to confirm.
 */
export type Confirmation = { tab: string, upload: boolean, name: string,
/**
 * Set if `name` is that of a page's tool: what it would be given.
 */
input?: string,
/**
 * Set if a stored secret would be used: its name.
 */
secret: string | null,
/**
 * The requests that the control has set off, if those are what waits.
 */
writes: Array<Write>,
/**
 * Changes with the document, the element, or what the form would send.
 */
fingerprint: string, };

export type Control = [ref: number, role: string, name: string, states: Record<string, string | true>];

export type ControlBox = { control: Control,
/**
 * Left, top, right and bottom, in the frame's viewport.
 */
edges: [number, number, number, number], };

/**
 * The editor's selection.
 */
export type CopySelection = Record<symbol, never>;

export type CoreEvent = { "type": "tick" } | { "type": "warning", message: string, } | { "type": "port_opened" } | { "type": "port_closed", error: string | null, } | { "type": "hub", message: unknown, } | { "type": "cdp", tab_id: number,
/**
 * Set for a frame in another process.
 */
session: string | null, event: { method: string, params: object }, } | { "type": "detached", tab_id: number,
/**
 * The owner pressed Cancel on Chrome's debugging bar.
 */
by_owner: boolean, } | { "type": "tab_removed", tab_id: number, window_closing: boolean, } | { "type": "tab_replaced", old_id: number, tab_id: number, } | { "type": "tab_updated", tab_id: number, url: Unredacted, title: Unredacted, } | { "type": "committed", tab_id: number, frame_id: number, url: Unredacted, typed: boolean, failed: boolean, } | { "type": "traversed", tab_id: number, } | { "type": "traversal_asked", tab_id: number, } | { "type": "typed", tab_id: number, } | { "type": "popup", opener_id: number, tab_id: number, url: Unredacted, } | { "type": "press", tab_id: number, key: boolean, at_ms: number, button: StripButton | null, } | { "type": "picker", tab_id: number, id: string, chooser: Chooser, } | { "type": "deed", tab_id: number, origin: string, deed: Deed, } | { "type": "download_named", addresses: DownloadAddresses, name: Unredacted, } | { "type": "download", addresses: DownloadAddresses, path: Unredacted | null, error: string, } | { "type": "command", id: number, profile: string | null, command: Command, } | { "type": "watch", tabs: Array<string>, fresh: Array<string>, };

/**
 * Records as CSV, the oldest first.
 */
export type CsvPiece = {
/**
 * With the header, unless the filter had an `after_seq`.
 */
csv: string,
/**
 * If there is more: the filter's `after_seq` for the next piece.
 */
after_seq: number | null, };

/**
 * The text on each side of a place where the reader has cut a name or a value.
 */
export type Cut = [Unredacted, Unredacted];

export type Debuggee = {
/**
 * A tab without a page has none, and Chrome refuses the command.
 */
tabId?: number,
/**
 * Set for a frame in another process.
 */
sessionId?: string, };

export type Deed = { act: Act, aim: DeedTarget | null,
/**
 * What `frame=` calls its frame, unless that is the main one.
 */
frame: string | null, };

/**
 * The element of a deed.
 */
export type DeedTarget = {
/**
 * The same for deeds in a row on one element.
 */
id: string, name: string, durable: Durable, };

export type Describe = Record<symbol, never>;

export type DetachDebugger = { tabId: number, };

/**
 * What the page finds when it asks.
 */
export type Device = { width: number, height: number, scale: number, mobile: boolean, dark: boolean, locale: string, timezone: string, located: boolean, offline: boolean, layout: Layout, };

/**
 * A digest of what the gesture would submit, if it would submit a form.
 */
export type DigestSubmission = { gesture: Gesture, };

export type Direction = "up" | "down" | "left" | "right" | "top" | "bottom";

/**
 * A download's first address, and the one that its redirects have led to.
 */
export type DownloadAddresses = { first: Unredacted, last: Unredacted, };

/**
 * A use of a link with `download`.
 */
export type DownloadRequest = { url: Unredacted, atMs: number, };

export type Driver = { "kind": "free" } | { "kind": "agent", name: string, until_ms: number,
/**
 * Set while the agent has been given the tab but has made no call since.
 */
claim_by_ms: number | null, } | { "kind": "owner" } & Hold;

export type DropFiles = { files: Array<FileLabel>, };

/**
 * Whether an element takes dropped files.
 */
export type DropZone = "none" | "perhaps" | "surely";

/**
 * The ways to find an element again, the best first.
 */
export type Durable = { queries: Array<Query>,
/**
 * It takes the password of a login, and not a new one.
 */
isPassword: boolean, };

export type ElementAt = { x: number, y: number, };

export type EndScript = { id: string, };

/**
 * The state that a control was left in by a click.
 */
export type EndState = "checked" | "unchecked" | "mixed" | "pressed" | "released" | "expanded" | "collapsed";

/**
 * Stops watching, and takes the mask off.
 */
export type EndStep = Record<symbol, never>;

export type EndTyping = { next: AfterTyping, };

/**
 * Into the main frame, unless it is there already. Says whether it is there now.
 */
export type EnsureReader = { tabId: number, };

/**
 * Selects its text, or goes to the end, without a shortcut. Says whether that is sure to have worked.
 */
export type EnsureSelection = { toEnd: boolean, };

/**
 * A record with its place in the chain.
 */
export type Entry = { seq: number,
/**
 * [`Record::author`], which is not stored.
 */
author: string | null,
/**
 * Unique, so that a record sent twice is stored once.
 */
id: string, at_ms: number, kind: Kind, agent: string | null, profile: string | null, tab: string | null, verb: string, site: string | null, path: string | null, role: string | null, name: string | null, outcome: string | null, duration_ms: number | null, };

/**
 * What stays the same for as long as the worker runs.
 */
export type Environment = {
/**
 * Random, and the same for this Chrome profile for ever.
 */
instance: string,
/**
 * Random, and different for each start of the worker.
 */
boot: string,
/**
 * Its brand, such as `Edge`.
 */
browser: string,
/**
 * Chromium's major version.
 */
version: string, mac: boolean,
/**
 * `chrome-extension://ID`.
 */
origin: string, tracker_source: string, reader_source: string, };

/**
 * The next key is to do this with the agent's own clipboard, unless the page prevents it.
 */
export type ExpectClipboardKey = { usage: ClipboardUse, clip: Clip | null, };

/**
 * The form that is about to be submitted has the owner's yes, and may open a tab.
 */
export type ExpectConfirmedForm = Record<symbol, never>;

export type Failure = { code: Code, message: string, };

/**
 * The bytes of the document, which is a PDF. It is asked again for as long as they are on their way.
 */
export type FetchPdf = { maxBytes: number, };

/**
 * It follows no redirect, which no gate would have seen.
 */
export type FetchText = { url: Unredacted, maxBytes: number, };

export type FetchedPdf = { "is": "here", base64: string, cached: boolean, } | { "is": "on_its_way" } | { "is": "too_large" } | { "is": "refused" };

export type FieldKind = "line" | "lines" | "editor" | "formatted" | "drawn" | "stepped" | "segments";

export type FileLabel = { name: string,
/**
 * Empty if it is unknown.
 */
type: string, };

/**
 * Only if the field is still that place. `commit`: the page is then told that the value has changed.
 */
export type FillSecret = { number: number, place: SecretPlace, value: Unredacted, commit: boolean, };

export type Filling = "filled" | "field_changed" | "not_taken";

export type Filter = {
/**
 * In any letter case, as `tab` is.
 */
agent?: string | null, tab?: string | null,
/**
 * A host or a pasted address. It covers its subdomains.
 */
site?: string | null, since_ms?: number | null, refusals_only?: boolean, after_seq?: number | null, before_seq?: number | null, };

export type Find = { query: Query, usage: Usage, most: number, };

export type FindBody = Record<symbol, never>;

/**
 * The list, drawn by the page itself, that it is or opens.
 */
export type FindDropdown = Record<symbol, never>;

export type FindFileInput = Record<symbol, never>;

export type FindFocused = Record<symbol, never>;

export type FindHeldDownloads = Record<symbol, never>;

/**
 * The box or frame that holds most of the page, and scrolls by itself.
 */
export type FindInnerScroller = Record<symbol, never>;

export type FindNativeSelect = Record<symbol, never>;

/**
 * For a query that has no match.
 */
export type FindNearest = { query: Query, usage: Usage, };

export type FindNth = { query: Query, usage: Usage, index: number, };

/**
 * What the owner has marked, if it is still there.
 */
export type FindPicked = Record<symbol, never>;

/**
 * The one that an element is, is in, holds or is the heading of.
 */
export type FindTableAt = { number: number, };

/**
 * The one that this agent was collecting, if it still shows the rows that were read last.
 */
export type FindTableUnderWay = { agent: string, };

/**
 * With `like`, only those of that shape, however few rows they have.
 */
export type FindTables = { like: string | null, };

/**
 * The field that takes the element's text: itself, its label's control, or the only one in it.
 */
export type FindTextField = Record<symbol, never>;

/**
 * The checkbox, radio button or switch that it stands for.
 */
export type FindToggle = Record<symbol, never>;

export type FinishCommand = { id: number, result: { Ok : CommandOutput } | { Err : Failure }, };

/**
 * Crops a JPEG, and shrinks it until it is within the limits.
 */
export type FitImage = { jpeg: string,
/**
 * Left, top, right and bottom, as fractions.
 */
crop: [number, number, number, number] | null, labels: Array<PictureLabel>, maxSide: number, maxBytes: number, qualities: Array<number>, };

export type FlowList = { flows: Array<ListedFlow>, };

/**
 * The same, with the text for the owner to read.
 */
export type FlowOffer = { flow: FlowTerms, text: string, steps: Array<StepView>, };

export type FlowSummary = { name: string,
/**
 * Its first comment.
 */
about: string | null, steps: number, params: Array<string>, sites: Array<Site>,
/**
 * Why it can't be run.
 */
problem: string | null, };

/**
 * One text of a flow, and what its steps may use.
 */
export type FlowTerms = { digest: string, terms: Terms, };

/**
 * Says whether it has the focus now.
 */
export type Focus = Record<symbol, never>;

export type Found = { count: number,
/**
 * How well a plain name fits its matches here, to compare with those in other frames. Lower is better.
 */
rank: number, first: Array<Control>,
/**
 * If there are several, the text of the row of each of the first ones.
 */
rows: Array<string>, };

export type FoundTable = { control: Control,
/**
 * Its caption, its label, or the heading before it.
 */
title: string, columns: Array<string>, rowCount: number, isCards: boolean,
/**
 * The same on each of its pages.
 */
shape: string, };

export type FrameEffects = {
/**
 * What was still going on at the limit.
 */
busy: Busy | null, heardInput: boolean, reacted: boolean, messages: Array<Message>,
/**
 * The one ordinary text that has come, or else the name of the one button.
 */
newText: string | null,
/**
 * Since the last answer, unlike the rest.
 */
prompts: Array<Prompt>,
/**
 * By a script, and likewise.
 */
copied: Clip | null,
/**
 * Likewise.
 */
downloadRequests: Array<DownloadRequest>, socket: SocketState | null, endState: EndState | null, };

/**
 * Where a frame's content starts in the document around it.
 */
export type FrameOrigin = { x: number, y: number, scale: number, };

/**
 * Something that a view lacks.
 */
export type Gap = { "kind": "too_deep", levels: number, } | { "kind": "too_large" };

export type Gesture = "click" | "enter";

export type GetTab = { tabId: number, };

/**
 * Without an input, to the one whose chooser was intercepted.
 */
export type GiveFiles = { input: number | null, files: Array<FileLabel>, };

export type Go = "back" | "forward" | "reload";

/**
 * An Always allow.
 */
export type Grant = { client: string, site: Site, };

export type Group = {
/**
 * `None` for a shared tab that no agent drives.
 */
agent: string | null, held: boolean, };

export type GroupTab = { tabId: number, group: Group | null, };

/**
 * Until `endTyping`, keys that would land outside it are swallowed.
 */
export type GuardKeys = { length: number, };

export type GuardedField = { value: Unredacted,
/**
 * The text may run on into other boxes, or the focus may go where keys can't be swallowed.
 */
checkEachKey: boolean, };

/**
 * Whether the page has answered the action with any timer so far.
 */
export type HasSetTimers = Record<symbol, never>;

/**
 * One that waits for the owner to keep it: because it is `insecure`, or else because Chrome thinks it harmful.
 */
export type HeldDownload = { urls: Array<Unredacted>, insecure: boolean, };

/**
 * No target and no picture is to show these.
 */
export type HideSecrets = { spellings: Array<string>, };

export type Hold = { "why": "taken" } | { "why": "handoff", agent: string, reason: string, } | { "why": "stop", agent: string, };

/**
 * Whether it still has the focus, and holds just this.
 */
export type HoldsOnly = { text: string, };

export type HubStatus = {
/**
 * The hub's, once it has welcomed this profile.
 */
version: string | null,
/**
 * Why the native port closed.
 */
error: string | null,
/**
 * A stop, or a change of the switch or the deny list, is in force here but not yet in the other profiles.
 */
undelivered?: boolean, };

export type Identify = Record<symbol, never>;

export type Identity = { url: Unredacted, title: string,
/**
 * Differs for each document.
 */
document: string, isPdf: boolean,
/**
 * It has not been parsed to its end.
 */
isLoading: boolean, };

/**
 * Without a frame, into all of them. Says whether it worked.
 */
export type InjectReader = { tabId: number, frameId: number | null, };

/**
 * The menu of the dropdown that `beginChoosing` was given, and its option with this label.
 */
export type InspectMenu = { label: string | null, };

export type InspectNext = { number: number, };

export type InspectSecretPlace = { number: number, };

export type IsSealed = Record<symbol, never>;

export type IsShown = Record<symbol, never>;

/**
 * Gives the owner back the tab and the window that a popup took.
 */
export type KeepInBackground = { popupId: number, openerId: number, };

export type Kind = "intent" | "outcome" | "ownership" | "answer" | "setting" | "write" | "secret";

export type LastAction = { verb: string, target: string | null, at_ms: number, };

export type Layout = {
/**
 * What the page is laid out for.
 */
width: number, contentWidth: number,
/**
 * The first of the elements that reach past `width`.
 */
overflowing: Array<Overflow>, };

/**
 * Takes the tab from a page that it may not be on to a blank one.
 */
export type LeavePage = { tabId: number, };

export type LessonView = {
/**
 * When it began, which tells it from another.
 */
began_ms: number, is_recording: boolean, steps: Array<StepView>, };

/**
 * For labels in a picture. `in_view`: only those in the viewport that nothing covers.
 */
export type ListControlBoxes = { inView: boolean, };

export type ListEdit = { "add": string } | { "remove": string };

/**
 * What `frame=` may call this frame, besides its `<iframe>`'s title. The first is the most telling.
 */
export type ListFrameAddresses = Record<symbol, never>;

/**
 * The visible `<iframe>`s.
 */
export type ListFrames = Record<symbol, never>;

export type ListOption = {
/**
 * Its place in the `<select>`, where hidden options count too.
 */
index: number, label: string, selected: boolean, disabled: boolean, };

export type ListedFlow = { flow: FlowSummary,
/**
 * The last that a panel started.
 */
run: PanelRun | null, };

/**
 * `given` has found it, unless a ref or a point has.
 */
export type MakeDurable = { usage: Usage, given: Query | null, byPoint: boolean, };

export type Markdown = { identity: Identity, text: string, };

/**
 * Hides the strip, revealed secrets and these frames from a screenshot. Says whether the document is a PDF.
 */
export type Mask = { frames: Array<number>, };

export type MeasureFrame = Record<symbol, never>;

export type MeasureViewport = Record<symbol, never>;

export type Menu = { open: boolean,
/**
 * A list box is always open.
 */
closes: boolean, hasOptions: boolean,
/**
 * It can be scrolled further down.
 */
hasMore: boolean, option: MenuOption | null,
/**
 * The field that filters the options.
 */
search: Control | null,
/**
 * Escape would close the menu, and no dialog around it.
 */
takesEscape: boolean, multiple: boolean, };

export type MenuOption = { control: Control, label: string,
/**
 * It is marked as selected, which in some menus means no more than highlighted.
 */
chosen: boolean, };

/**
 * An alert, a status or a toast.
 */
export type Message = { text: string,
/**
 * It is no longer on the page.
 */
gone: boolean, };

/**
 * Needs no debugger, and no answer from the page that is there.
 */
export type NavigateTab = { tabId: number, url: Unredacted, };

export type NextControl = { disabled: boolean,
/**
 * The address, and what the pager around it shows. It tells two pages with equal rows apart.
 */
mark: string,
/**
 * By its place, it belongs to another table than the one that is being collected.
 */
isAnothers: boolean, };

export type NextFrame = Record<symbol, never>;

/**
 * In the background. Gives the tab's id.
 */
export type OpenBlankTab = Record<symbol, never>;

export type OpenPanel = Record<symbol, never>;

/**
 * The verb that suits an element which takes no text.
 */
export type OtherVerb = "select" | "upload" | "click";

export type Overflow = {
/**
 * Such as `div.banner`.
 */
selector: string, text: string, right: number, };

/**
 * The owner's input to a managed tab. Mouse and key events carry the DevTools protocol's parameters.
 */
export type OwnerInput = { "kind": "mouse", event: object, } | { "kind": "key", event: object, } | { "kind": "paste", text: string, } | { "kind": "open", url: string, } | { "kind": "history", go: Go, } | { "kind": "dialog", accept: boolean, text?: string | null, } | { "kind": "choose", choice: Choice, };

export type PanelRun = { "is": "running", step: number, } | { "is": "finished", outputs: string, } | { "is": "stopped", step: number, why: string, };

export type Pass = { agent: string,
/**
 * The MCP or `task` process that asked. The pass binds it under any name.
 */
process: string | null, reason: string, terms: Terms,
/**
 * One for each flow of the terms.
 */
flows: { [key in string]: FlowTerms }, until_ms: number, };

/**
 * It waits for the owner.
 */
export type PassRequest = { id: number, agent: string, process: string | null, reason: string, terms: Terms,
/**
 * One for each flow of the terms.
 */
flows: { [key in string]: FlowOffer }, duration_ms: number, };

export type PastStep = { agent: string, action: LastAction, end: StepEnd, };

/**
 * Says whether the editor took the text.
 */
export type Paste = { text: string, };

/**
 * An agent's request that the owner point at an element.
 */
export type PickRequest = { agent: string, reason: string,
/**
 * The owner has marked one, and has yet to send it.
 */
pointed: boolean, };

export type Picked = { control: Control,
/**
 * Where the owner's mark is now.
 */
point: Point, };

export type Picture = {
/**
 * In base64.
 */
jpeg: string, width: number, height: number, };

export type PictureLabel = { text: string,
/**
 * Left, top, right and bottom, as fractions of the picture before it is cropped.
 */
edges: [number, number, number, number], };

export type Piece = string | Control;

/**
 * How the page, or the box around an element, can be scrolled.
 */
export type PlanScroll = { around: number | null, direction: Direction, };

/**
 * Shares a date or time out among its segments, from this one on.
 */
export type PlanSegments = { text: string, };

export type PlanSteps = { text: string, };

/**
 * A point of a viewport.
 */
export type Point = { x: number, y: number,
/**
 * It took a scroll to get there.
 */
scrolled: boolean, viewport: Viewport, };

/**
 * Marks the element at the point, or scrolls what is there. Says whether an element is marked.
 */
export type PointInTab = { tabId: number, x: number, y: number, scroll: [number, number] | null, };

/**
 * Follows the text into its next box, if it has one. Gives what has taken the focus away.
 */
export type PrepareForKey = Record<symbol, never>;

export type ProbeDropZone = Record<symbol, never>;

export type ProfileState = "stopped" | "starting" | "running";

export type ProfileView = { name: string, managed: boolean, is_default: boolean, state: ProfileState,
/**
 * Why the last launch failed, or the browser died.
 */
problem: string | null,
/**
 * The extension's version, while it is connected.
 */
version: string | null, tabs: Array<TabEntry>, questions: Array<Question>,
/**
 * Only the browser's own panel is told of them, since no other could choose a tab.
 */
borrows: Array<BorrowRequest>, pass_requests: Array<PassRequest>, stops: Stops, settings: { [key in string]: string }, grants: Array<Grant>, approvals: Approvals,
/**
 * Only the hub knows them.
 */
secrets: Array<Secret>, };

export type Progress = { stage: Stage,
/**
 * How many rows wait to be taken.
 */
waiting: number,
/**
 * Differs when the rows do.
 */
digest: string,
/**
 * The same, without the cells that may tick.
 */
looseDigest: string,
/**
 * Its cards have differing numbers of fields without names.
 */
isUneven: boolean,
/**
 * By words such as `Page 2 of 7`.
 */
saysMoreFollow: boolean, lack: RowsMissing | null,
/**
 * How many rows the table says that it has.
 */
statedCount: number | null, next: Control | null, hasEarlierPage: boolean, };

/**
 * One of Chrome's own prompts, which only a person can answer.
 */
export type Prompt = "print" | "other_app" | "passkey" | "file_picker" | "device" | "payment" | "location" | "notifications" | "camera";

/**
 * What an element must be like to be aimed at.
 */
export type Purpose = "click" | "point" | "fill" | "wheel";

/**
 * An `exact` name or row text, written with `==`, must match whole. If it ends in ` …`, it must match the start.
 */
export type Query = { "by": "css", selector: string, } | { "by": "text", text: string, exact: boolean, } | { "by": "label", text: string, exact: boolean, } | { "by": "role", role: string, name: string | null, exact: boolean, } | { "by": "plain", text: string, exact: boolean, } | { "by": "in", text: string,
/**
 * In a table, the text must be under this header.
 */
column: string | null, exact: boolean, inner: Query, } | { "by": "inside", outer: Query, inner: Query, } | { "by": "frame", text: string, inner: Query, };

/**
 * Something that waits for the owner's yes.
 */
export type Question = { id: number, site: Site,
/**
 * Each agent that asks, with the client that its grant would follow.
 */
askers: { [key in string]: string },
/**
 * Set for a confirmation; otherwise the question is about a first visit.
 */
control: Confirmation | null, until_ms: number, cause: QuestionCause | null,
/**
 * Its writes have been stopped, so a yes is for when the agent repeats its step.
 */
is_late: boolean, };

/**
 * The step that a question first came up for.
 */
export type QuestionCause = { verb: string, element: string | null,
/**
 * Of the address on the question's site.
 */
path: string | null, tab: string | null, };

export type ReadChosenLabels = Record<symbol, never>;

export type ReadDevice = Record<symbol, never>;

/**
 * A line on its way from the reader: its zone, its heading level or 0, and what is in it.
 */
export type ReadLine = [Zone, number, Array<Piece>];

export type ReadMarkdown = Record<symbol, never>;

/**
 * Reads for a while, until `most` rows wait to be taken.
 */
export type ReadRows = { most: number, };

export type ReadText = Record<symbol, never>;

export type ReadToggleState = Record<symbol, never>;

export type ReadValue = Record<symbol, never>;

export type ReaderAnswer<T> = { result: { Ok : T } | { Err : RefusalReason }, nextRef: number,
/**
 * The address that the rules apply to.
 */
url: Unredacted, cuts: Array<Cut>, };

/**
 * While it is on, the owner's deeds in the tab are reported. Without a frame, in all.
 */
export type RecordDeeds = { tabId: number, frameId: number | null, on: boolean, };

export type RefusalReason = { "kind": "removed" } | { "kind": "renamed", now: Control, } | { "kind": "row_changed" } | { "kind": "not_visible" } | { "kind": "disabled" } | { "kind": "read_only" } | { "kind": "moving" } | { "kind": "outside_viewport" } | { "kind": "frame_outside_viewport" } | { "kind": "ignores_pointer" } | { "kind": "covered", by: Control, text: string, buttons: Array<Control>, } | { "kind": "takes_no_text", instead: OtherVerb, } | { "kind": "wrong_format", example: string, } | { "kind": "no_such_option", wanted: string, labels: Array<string>, partial: boolean, } | { "kind": "option_disabled", label: string, } | { "kind": "not_a_toggle" } | { "kind": "one_option_only" } | { "kind": "one_file_only" } | { "kind": "bad_selector" } | { "kind": "probing_selector" } | { "kind": "threw", error: string, };

/**
 * Always refuses, with the options that were seen. `complete`: those are all that there are.
 */
export type RefuseOption = { label: string, complete: boolean, };

/**
 * While it is on, the tab's lists and pickers are reported in place of opening. Without a frame, in all.
 */
export type RelayPickers = { tabId: number, frameId: number | null, on: boolean, };

/**
 * Loads the newer files that the hub has put in this extension's folder.
 */
export type ReloadExtension = Record<symbol, never>;

/**
 * Says whether there were any.
 */
export type RemoveForeignFrames = { tabId: number, };

export type ReplaceBlockRules = { conditions: Array<BlockCondition>, stopPreloading: boolean, };

/**
 * The element with this ref, unless the ref is another frame's.
 */
export type Resolve = { number: number, };

export type Rest = Record<symbol, never>;

/**
 * What the rows of this page are known to lack.
 */
export type RowsMissing = "undrawn" | "unloaded" | "lost_track";

export type ScriptAnswer = { "value": unknown } | { "error": string };

/**
 * From an agent's script, which may have tampered with it.
 */
export type ScriptMessage = { "step": unknown } | { "end": { value: Unredacted | null, error: Unredacted | null, line: number | null, printed: Array<Unredacted>, } };

/**
 * The page, or the box around an element.
 */
export type Scroll = { around: number | null, direction: Direction, };

export type ScrollPlan = { "by": "script" } | { "by": "frame", holder: Control, } | { "by": "wheel", box: Control, pixels: number, clipped: boolean, };

export type ScrollPosition = { moved: boolean, percent: number, };

/**
 * From now on the document counts as having a secret, unless an agent's script has run in it. Says whether it does.
 */
export type Seal = Record<symbol, never>;

/**
 * All of a secret but its value.
 */
export type Secret = { name: string, kind: SecretKind, user: string | null,
/**
 * Each is a scheme, a host and a port.
 */
origins: Array<string>,
/**
 * Those that may use it. Without any, all may.
 */
agents: Array<string>,
/**
 * Each use waits for the owner, unless a pass names it.
 */
asks: boolean, store: SecretStore, };

export type SecretChange = { "to": "add", secret: Secret, value: SecretValue, } | { "to": "edit", secret: Secret, } | { "to": "remove", name: string, };

export type SecretField = "password" | "line" | "other";

export type SecretKind = "password" | "totp";

/**
 * A field, as far as it matters to a secret.
 */
export type SecretPlace = {
/**
 * That of the field's own document. A sandboxed one has `null`.
 */
origin: string, field: SecretField, };

export type SecretStore = "keychain" | "file" | "one_password" | "bitwarden" | "pass";

/**
 * It prints as nothing, so no log can have it.
 */
export type SecretValue = string;

/**
 * One part of a date or time, and the agent's text for it.
 */
export type Segment = { control: Control, text: Unredacted, };

/**
 * Focuses it and selects its text, if `length` characters fit and no script listens to its keys.
 */
export type SelectIfKeysAreIgnored = { length: number, };

export type SendCommand = { target: Debuggee, method: string, params: Record<string, unknown>, };

/**
 * Gives the value that the text stands for.
 */
export type SetFormatted = { text: string, };

export type Setting = { key: string, default: string, managed_default: string,
/**
 * It is a count, and takes no fraction.
 */
whole: boolean, } & ({ "kind": "flag", strict: boolean, } | { "kind": "raised_flag", strictest: string, } | { "kind": "choice", strict: string, loose: string, } | { "kind": "number", min: number, max: number, } | { "kind": "hosts" } | { "kind": "trusted_hosts" } | { "kind": "exemptions" } | { "kind": "folders" });

/**
 * `you` is the hub's name for this profile.
 */
export type ShowFleet = { you: string, profiles: Array<ProfileView>, };

export type ShowLesson = { lesson: LessonView | null, };

export type ShowOwnProfile = { profile: ProfileView, hub: HubStatus, };

export type ShowStrip = { tabId: number, strip: Strip | null, };

export type ShowTab = { tabId: number, };

export type ShowToViewers = { tab: string, update: ViewerUpdate, };

export type Site = string;

export type SizeViewport = { width: number, height: number, };

export type Snapshot = { identity: Identity, lines: Array<ReadLine>,
/**
 * The first line and the end of each row, card and section.
 */
blocks: Array<[number, number]>, cut: Gap | null, };

/**
 * What has become of a message that the action sent over a WebSocket.
 */
export type SocketState = "awaiting" | "answered" | "unanswered";

export type Stage = "reading" | "waits_for_page" | "has_enough" | "ended";

/**
 * Keeps a part of a file for `giveFiles` or `dropFiles`, until the step ends.
 */
export type StageFilePart = { file: number, part: number, base64: string, };

/**
 * Gives the script's first message, or none if its sandbox has died.
 */
export type StartScript = { id: string, script: string, };

/**
 * Starts watching for an action's effects. Says whether the page has changed since it was last read.
 * `clip` is on the agent's clipboard, for a script that may read that.
 */
export type StartWatching = { clip: Clip | null, };

/**
 * What the worker gathers before it starts the core.
 */
export type Startup = { environment: Environment, open_tab_ids: Array<number>,
/**
 * All of `storage.session`.
 */
session: Record<string, unknown>,
/**
 * All of `storage.local`.
 */
local: Record<string, unknown>, };

export type StepEnd = "done" | "altered" | "failed" | "refused" | "unanswered" | "cut_off";

export type StepView = {
/**
 * A verb, or one of `double_click`, `password`, `secret`, `uncheck`, `accept`, `dismiss` and `line`.
 */
kind: string,
/**
 * The element's name, the address, or the whole line.
 */
subject: string,
/**
 * The texts by which its row is known.
 */
row: Array<string>,
/**
 * What is typed, chosen or pressed.
 */
value: string | null, submits: boolean, goes_by_place: boolean,
/**
 * The texts that the owner may mark as parameters.
 */
variables: Array<string>, };

export type Stepping = { now: number, wanted: number, min: number | null, max: number | null, };

export type Stops = {
/**
 * Stop all: it binds every agent but those resumed since.
 */
all: boolean, resumed: Array<string>,
/**
 * Each stopped agent, with its process if it has one.
 */
agents: { [key in string]: string | null }, };

export type StorageArea = "session" | "local";

export type Store = { area: StorageArea, values: Record<string, unknown>, removed: Array<string>, };

/**
 * What the strip in a page tells the owner.
 */
export type Strip = { "kind": "driven", agent: string, } | { "kind": "handed_off", agent: string, reason: string, } | { "kind": "held" } | { "kind": "stopped", agent: string, } | { "kind": "shared", used_by: string | null, } | { "kind": "picking", request: PickRequest, remote: boolean, } | { "kind": "teaching" };

export type StripButton = "take_control" | "stop_agent" | "return_to_agents" | "stop_sharing" | "point" | "send_pick" | "decline_pick" | "finish_teaching";

export type Sweep = "found" | "ended" | "unfinished";

/**
 * Scrolls that menu for a while, in search of an option.
 */
export type SweepMenu = { label: string, fromTop: boolean, };

/**
 * The same, while scrolling.
 */
export type SweepRows = { most: number, };

/**
 * One tab of a profile's manifest.
 */
export type TabEntry = { name: string,
/**
 * Under a hold, the address from before it.
 */
url: string, state: TabState, driver: Driver, queue: Array<string>,
/**
 * Queued agents that have asked the owner for the tab.
 */
reclaims: Array<string>,
/**
 * `None` for a tab that the owner shared.
 */
opened_by: string | null, private_to: string | null, opened_ms: number, next_ref: number, title: string,
/**
 * The step that is acting now.
 */
last_action: LastAction | null,
/**
 * The last few that have ended, the oldest first.
 */
steps: Array<PastStep>,
/**
 * The tab that this popup came from.
 */
opener: string | null, pick: PickRequest | null, };

export type TabState = "starting" | "live" | "resting" | "saved" | "crashed";

/**
 * What the last key has copied.
 */
export type TakeCopied = Record<symbol, never>;

export type TakeRows = { most: number, maxBytes: number, };

/**
 * `shown`: the agent will see all of it. Without `limit_ms` the walk has its usual time.
 */
export type TakeSnapshot = { within: number | null, shown: boolean, anew: boolean, limitMs: number | null, };

export type TakenRows = { columns: Array<string>, rows: Array<Array<string>>, footer: Array<Array<string>>,
/**
 * How many still wait.
 */
left: number, };

/**
 * What a pass allows. A site stands for its subdomains too.
 */
export type Terms = { read: Array<Site>, act: Array<Site>, secrets: Array<string>, flows: Array<string>, };

export type TextField = { control: Control, kind: FieldKind, secret: boolean, value: Unredacted, };

export type ToggleState = "on" | "off" | "mixed";

export type ToolSupport = "present" | "absent" | "insecure";

export type TypingEnd = {
/**
 * What took the focus.
 */
thief: Control | null,
/**
 * The value before the `change` event.
 */
held: Unredacted | null, };

/**
 * Chrome brings a tab to the front to ask whether to leave its page.
 */
export type UndoActivation = { tabId: number, };

/**
 * Text as a page or Chrome gave it. It can't be printed: only [`Masks::redact`] makes it fit to show.
 */
export type Unredacted = string;

/**
 * Gives what the action has done so far. `standing_messages`: those that a new document came with count too.
 */
export type UntilQuiet = { limitMs: number, clicked: number | null, standingMessages: boolean, };

/**
 * A result that is not looked at.
 */
export type Unused = unknown;

/**
 * What a step wants its target for, which decides what a plain name can stand for.
 */
export type Usage = "point" | "keys" | "area" | "type" | "select" | "check" | "upload";

/**
 * A slider's or spin button's value, once it has had time to change.
 */
export type ValueAfterStep = { before: number, };

/**
 * What a check of the chain has found.
 */
export type Verification = {
/**
 * How many records follow from the one before them.
 */
intact: number,
/**
 * The first few, in the log's order. With none, the chain is whole.
 */
faults: Array<ChainFault>, more_faults: number, };

/**
 * What a viewer of one tab is sent. None of it is stored.
 */
export type ViewerUpdate = { "kind": "picture", jpeg: string, width: number, height: number, } | { "kind": "address", url: string, } | { "kind": "cursor", x: number, y: number, click: boolean, } | { "kind": "dialog", message: string | null, prompt: boolean,
/**
 * What a prompt has in its field.
 */
answer: string,
/**
 * The page asks whether to leave it, which it does with no words of its own.
 */
leaving: boolean, } | { "kind": "chooser", chooser: Chooser | null, };

/**
 * What can be seen of the page, in CSS pixels. On a phone that may be less than it is laid out for.
 */
export type Viewport = { width: number, height: number, density: number, };

/**
 * Until `wheelMoved`, only the page's scripts can answer the wheel.
 */
export type WatchWheel = Record<symbol, never>;

/**
 * Whether anything has moved since `watchWheel`.
 */
export type WheelMoved = Record<symbol, never>;

export type Write = { kind: WriteKind, path: string,
/**
 * Names and values, of its query and its body, with secrets masked.
 */
fields: Array<[string, string]>,
/**
 * It has more than `fields` show: further fields, or a file.
 */
has_more: boolean,
/**
 * The same for the same request again.
 */
fingerprint: string, };

/**
 * What one Always allow is for.
 */
export type WriteKind = { site: Site, method: string,
/**
 * The path, with `*` for each id in it.
 */
route: string,
/**
 * For an address that serves many purposes: the GraphQL operation or the remote procedure.
 */
operation: string | null, };

export type Zone = "text" | "menu" | "bar" | "main" | "message" | "modal";
