format: 1
subject: main, on toy/one
features: []
started: '2027-01-03T03:01:41.478Z'
problem: ''
last_good: '2027-01-03T03:01:41.478Z'
judged:
- ffbb31c895ffc39b543a4061747440d66911e8a4
- 3fb8862ad644cd2a702755089750827363917412
- fa2ec63b97fbd11f27eb815dc87ad30d9edbccf3
done: fa2ec63b97fbd11f27eb815dc87ad30d9edbccf3
done_at: '2027-01-03T03:01:41.478Z'
unfinished: null
comparison: result/lab/compare/3fb8862ad644..fa2ec63b97fb/toy/one.md
note: ''
on_the_site: true
regressions:
- number: 1
  kind: slowdown
  found: '2027-01-03T03:01:39.877Z'
  night: 1
  good:
    origin: https://example.invalid/tenferro
    release: null
    commit: ffbb31c895ffc39b543a4061747440d66911e8a4
    edits: null
    depth: 1
    committed: 1798945298
  bad:
    origin: https://example.invalid/tenferro
    release: null
    commit: 3fb8862ad644cd2a702755089750827363917412
    edits: null
    depth: 2
    committed: 1798945299
  suspects:
    3fb8862ad644cd2a702755089750827363917412: one
  changes:
  - row:
      suite: toy/one
      case: add_4
      backend: tenferro
      threads: 1
    ratio: 1.2990141466113179
    interval:
    - 1.2986588297065402
    - 1.299369560731854
    now: 1.2991829845325429
  reason: ''
  cause:
    functions: []
    sentences:
    - 'There is no profile: this test has no profiler'
  announced: true
  state: open
  closed_at: null
- number: 2
  kind: slowdown
  found: '2027-01-03T03:01:41.478Z'
  night: 2
  good:
    origin: https://example.invalid/tenferro
    release: null
    commit: 3fb8862ad644cd2a702755089750827363917412
    edits: null
    depth: 2
    committed: 1798945299
  bad:
    origin: https://example.invalid/tenferro
    release: null
    commit: fa2ec63b97fbd11f27eb815dc87ad30d9edbccf3
    edits: null
    depth: 3
    committed: 1798945301
  suspects:
    fa2ec63b97fbd11f27eb815dc87ad30d9edbccf3: two
  changes:
  - row:
      suite: toy/one
      case: add_8
      backend: tenferro
      threads: 1
    ratio: 1.49843245892076
    interval:
    - 1.4980738049531355
    - 1.498791198753759
    now: 1.49843245892076
  reason: ''
  cause:
    functions: []
    sentences:
    - 'There is no profile: this test has no profiler'
  announced: true
  state: open
  closed_at: null
sha256: 664acf20692bb6a14dbd49bd04f3e1c94dff248dba595b306363b350cb0d208d
