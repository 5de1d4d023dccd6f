const LIGHT = `color-scheme: light; --page: #f7f7f5; --card: #fff; --sunk: #f6f7f8; --line: #e1e3e6; --text: #1b1f24; --quiet: #5c6570;
  --link: #0b5cc4; --mark: #ffe58a; --on: #fff9e3; --passed: #15764a; --blocked: #c22f2a; --overridden: #8f5a00;`;
const DARK = `color-scheme: dark; --page: #101317; --card: #181c22; --sunk: #12161b; --line: #2c323b; --text: #e5e9ee; --quiet: #98a2ae;
  --link: #78b3ff; --mark: #6b5410; --on: #25241c; --passed: #55c88e; --blocked: #ff8079; --overridden: #e6b24d;`;

export const STYLE = `
:root { ${LIGHT} --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace; --tone: var(--quiet); }
:root[data-theme=dark] { ${DARK} }
@media (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
html { scroll-padding-top: 44px; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 1180px; margin: 0 auto; padding: 28px 24px 48px; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif; }
h1 { margin: 0; font-size: 26px; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 28px 0 2px; font-size: 18px; }
h3 { margin: 20px 0 8px; color: var(--quiet); font-size: 11.5px; letter-spacing: .06em; text-transform: uppercase; }
p { margin: 6px 0; }
a { color: var(--link); }
code, pre { font: 12px/1.6 var(--mono); }
mark { border-radius: 3px; background: var(--mark); color: inherit; font-weight: 600; }
summary, label, button { cursor: pointer; }
:focus-visible, label:has(:focus-visible) { outline: 2px solid var(--link); outline-offset: -2px; }
.quiet, footer, output { color: var(--quiet); }
.passed, .true { --tone: var(--passed); }
.blocked, .false { --tone: var(--blocked); }
.unmeasured { --tone: var(--quiet); }
.withheld, .overridden, .undecidable { --tone: var(--overridden); }
.badge { padding: 2px 10px; border-radius: 99px; background: color-mix(in srgb, var(--tone) 13%, transparent); color: var(--tone);
  font-size: 12px; font-weight: 600; white-space: nowrap; }
.tag { display: inline-block; padding: 0 6px; border: 1px solid var(--line); border-radius: 4px; color: var(--quiet); font-size: 11.5px; }
.callout { margin: 10px 0; padding: 8px 12px; border-left: 3px solid var(--tone); border-radius: 0 6px 6px 0;
  background: color-mix(in srgb, var(--tone) 9%, transparent); }
.facts { display: flex; flex-wrap: wrap; gap: 0 18px; color: var(--quiet); font-size: 13px; }
.brand { display: flex; justify-content: space-between; align-items: center; margin: 0; color: var(--quiet); font-weight: 600; }
.heading { display: flex; flex-wrap: wrap; gap: 6px 14px; align-items: center; }
.heading .badge { font-size: 13px; }
button, select, input[type=search] { padding: 6px 10px; border: 1px solid var(--line); border-radius: 7px; background: var(--card); color: inherit; font: inherit; }
button { font-size: 12px; font-weight: 400; }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 10px; margin: 16px 0 8px; }
.totals > * { padding: 9px 14px; border: 1px solid var(--line); border-radius: 9px; background: var(--card); color: var(--quiet); text-decoration: none; }
.totals a span { color: var(--link); text-decoration: underline; }
.totals a:hover { border-color: var(--link); }
.totals b { display: block; color: var(--text); font-size: 24px; line-height: 1.2; }
.totals .none b { color: var(--quiet); }
.commands { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: 4px 14px; align-items: baseline; margin: 8px 0; font-size: 13px; }
.commands dd { margin: 0; }
.commands code { user-select: all; }
.commands dt { color: var(--quiet); }
form { margin-top: 20px; }
.tiles { display: flex; flex-wrap: wrap; gap: 6px; margin-bottom: 8px; }
.tiles label { position: relative; padding: 3px 12px; border: 1px solid var(--line); border-radius: 99px; background: var(--card); color: var(--quiet); }
.tiles label:has(:checked) { border-color: var(--text); box-shadow: 0 0 0 1px var(--text); color: var(--text); }
.tiles input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }
.tiles b { margin-right: 5px; color: var(--tone); }
.tiles .all b { color: var(--text); }
.breaks { --tone: var(--blocked); }
.deprecated { --tone: var(--overridden); }
#next { --tone: var(--link); }
#next code { font-size: 13px; user-select: all; }
#next .quiet { font-size: 12.5px; }
.search { display: flex; flex-wrap: wrap; gap: 8px; }
.search input { flex: 1 1 260px; min-width: 0; }
.search select { width: 150px; }
.search button { font-size: inherit; }
output { display: block; margin-top: 8px; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 22px; margin: 8px 0; color: var(--quiet); font-size: 12.5px; }
.legend span { display: flex; gap: 8px; align-items: center; }
.list { margin-top: 8px; border: 1px solid var(--line); border-radius: 9px; background: var(--card); overflow: clip; }
.row { display: grid; grid-template-columns: minmax(0, 6fr) 56px 44px 66px minmax(170px, 2fr) 56px 88px; gap: 0 16px; align-items: center; padding: 0 40px 0 16px; }
.list.plain .row { grid-template-columns: minmax(0, 1fr) 56px 44px 66px 124px; }
.basis { grid-column: 5 / -1; font-size: 12px; text-align: right; }
#files .row { grid-template-columns: minmax(0, 1fr) 60px 60px 60px; padding-right: 16px; }
.head { position: sticky; top: 0; z-index: 1; height: 36px; background: var(--sunk); color: var(--quiet); font-size: 12px; font-weight: 600; }
.entry, .file { position: relative; border-top: 1px solid var(--line); content-visibility: auto; contain-intrinsic-size: auto 56px; }
.link { position: absolute; top: 8px; right: 6px; width: 28px; border-radius: 6px; line-height: 28px; text-align: center; text-decoration: none; }
summary.row { list-style: none; }
summary.row::-webkit-details-marker { display: none; }
summary.row:hover, [open] > summary.row, .link:hover { background: var(--sunk); }
#unused > summary { padding: 9px 16px; border-top: 1px solid var(--line); font-weight: 550; }
#unused > summary b { margin-left: 4px; color: var(--quiet); }
.severity { color: var(--quiet); font-size: 10.5px; font-weight: 700; letter-spacing: .04em; }
.BLOCKER, .ERROR, .HIGH { color: var(--blocked); }
.MEDIUM, .WARNING { color: var(--overridden); }
.advice { display: block; font-size: 12.5px; }
.title .advice code { color: inherit; font-size: 11.5px; }
.advice::before { content: "→ "; color: var(--quiet); }
.by-rule { display: flex; flex-wrap: wrap; gap: 0 14px; color: var(--quiet); font-size: 11.5px; }
.by-rule b { color: var(--text); }
.file .title > code { color: inherit; font-size: 12.5px; }
#files:focus-visible { outline: none; }
.zero { color: var(--quiet); }
.paths { margin: 4px 0; padding: 0; list-style: none; }
.words { white-space: pre-line; }
.title { position: relative; padding: 6px 0 6px 18px; line-height: 1.35; }
.title strong { display: block; font-weight: 550; }
.title code { color: var(--quiet); font-size: 11px; }
summary .title::before { content: ""; position: absolute; top: 13px; left: 0; width: 6px; height: 6px; border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
[open] > summary .title::before { rotate: 45deg; }
.number, .result { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.precision { font-weight: 600; }
.row > .plot:not(.axis) { align-self: stretch; height: auto; min-height: 50px; contain: size; }
.row > .plot { width: calc(100% - 20px); margin: 0 6px 0 14px; }
.plot { width: 100%; height: 50px; overflow: visible; }
.plot.axis { height: 36px; }
.plot.key { flex: none; width: 32px; height: 16px; }
.plot.slim { width: 6px; }
.plot text { fill: var(--quiet); font-size: 12px; dominant-baseline: central; }
.axis text { text-anchor: middle; }
.axis .tick { font-weight: 400; }
.axis .limit { fill: var(--text); }
.track { stroke: var(--line); }
.threshold { stroke: var(--quiet); stroke-dasharray: 3 3; }
.interval { stroke: var(--tone); stroke-width: 5; stroke-linecap: round; opacity: .6; }
.census .interval { stroke-width: 2; stroke-dasharray: 1 4; opacity: .9; }
.plot circle { fill: var(--tone); stroke: var(--card); stroke-width: 1.5; }
.body { padding: 10px 16px 18px 34px; border-top: 1px solid var(--line); }
.outcome b { color: var(--tone); }
.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 20px; }
figure { margin: 0 0 10px; border: 1px solid var(--line); border-radius: 7px; overflow: hidden; }
figcaption { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: center; padding: 5px 10px; font-size: 13px; }
figure p { margin: 0; padding: 5px 10px; border-top: 1px solid var(--line); font-size: 13px; }
pre { margin: 0; padding: 5px 0; border-top: 1px solid var(--line); background: var(--sunk); white-space: pre-wrap; tab-size: 4; font-variant-ligatures: none; }
pre.plain { padding: 6px 10px; word-break: break-all; }
pre > span { position: relative; display: block; min-height: 1.6em; padding: 0 10px 0 56px; color: var(--quiet); }
pre > span::before { content: attr(data-n); position: absolute; left: 0; width: 44px; color: var(--quiet); text-align: right; white-space: nowrap; }
pre > .on { background: var(--on); color: var(--text); }
pre > .added { background: color-mix(in srgb, var(--passed) 14%, transparent); color: var(--text); }
pre > .removed { background: color-mix(in srgb, var(--blocked) 12%, transparent); color: var(--text); }
pre > .use { color: var(--text); }
pre .tag { font-style: normal; line-height: 1.3; }
.hits > summary { padding: 4px 0; font-weight: 550; }
.hits > summary b, .fold > summary b { margin-left: 4px; color: var(--tone); }
.hits figure { border-left: 3px solid var(--tone); content-visibility: auto; contain-intrinsic-size: auto 210px; }
.fold { margin-top: 10px; border: 1px solid var(--line); border-radius: 9px; background: var(--card); }
.fold > summary { padding: 9px 16px; font-weight: 550; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th, td { padding: 6px 16px; border-top: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--quiet); font-size: 12px; white-space: nowrap; }
td:first-child { width: 28%; }
.wordy td:first-child { width: 55%; }
footer { margin-top: 32px; font-size: 12.5px; }
@media (max-width: 1000px) {
  body { padding: 16px 12px 32px; }
  h1 { font-size: 21px; }
  .totals { grid-template-columns: repeat(3, 1fr); gap: 6px; }
  .totals > * { padding: 6px 10px; font-size: 12.5px; }
  .totals b { font-size: 19px; }
  .commands { grid-template-columns: minmax(0, 1fr); gap: 0; }
  .commands dd { margin-bottom: 6px; }
  .search input { flex-basis: 100%; }
  .search select { flex: 1 1 130px; }
  .row, #files .row { display: flex; flex-wrap: wrap; gap: 0 12px; padding: 2px 16px 8px; }
  .title { flex: 0 0 100%; min-width: 0; padding-bottom: 2px; }
  .rule .title { padding-right: 20px; }
  .link { top: 4px; }
  .row > .plot:not(.axis) { order: 1; height: 26px; min-height: 0; }
  .row > .plot { width: 100%; margin: 0; }
  .zero:not([data-label=lines]) { display: none; }
  .result, .basis { margin-left: auto; }
  #files .head, .list.plain .head { display: none; }
  .head { padding-block: 0; }
  .head > span { display: none; }
  .number { text-align: left; font-size: 12.5px; }
  .number::before { content: attr(data-label) " "; color: var(--quiet); font-weight: 400; }
  .entry, .file { contain-intrinsic-size: auto 104px; }
  .body { padding: 8px 10px 12px; }
  .columns { grid-template-columns: minmax(0, 1fr); }
  pre > span { padding-left: 44px; }
  pre > span::before { width: 36px; }
  th, td { padding: 6px 8px; }
  .wordy thead { display: none; }
  .wordy td, .wordy td:first-child { display: block; width: auto; }
  .wordy td + td { padding-top: 0; border-top: 0; color: var(--quiet); }
}
@media print { form, button, .link { display: none; } .entry, .file, .hits figure { content-visibility: visible; } }
`;
