# The words that the site shows as tags. Each page explains those that it has.
behind: tenferro takes longer than the fastest other library, and the 95% interval of the ratio leaves out 1.
ahead: tenferro takes less time than every other library, and the 95% interval of the ratio leaves out 1.
unclear: The ratio's 95% interval includes 1, or tenferro's time has a warning that could flatter it.
slower: The two sides took turns on one machine, and the candidate is confirmed to take longer.
faster: The two sides took turns on one machine, and the candidate is confirmed to take less time.
same: The whole 95% interval of the change is small, by default within 5%.
inconclusive: A change is neither confirmed nor ruled out. The interval says how large it can be.
changed: The benchmark itself differs between the sides, so there is no verdict.
added: Only the candidate has this benchmark.
removed: Only the baseline has this benchmark.
failed: Its output was wrong, or it did not build or run. It has no time.
unsupported: The library lacks this operation.
unavailable: This machine could not run it, which says nothing about the library.
suspected step: Two versions' times differ by more than their noise explains. They were not paired, so only compare can confirm it.
healthy: The latest comparison is recent, decided most of its rows, and found no regression.
regressed: A confirmed slowdown, a failing row or a failed unit test is still there.
stale: The last good result is too old to speak for the code of today.
unknown: The last pass did not finish, or over a fifth of the rows have no verdict.
new: The latest pass that had new commits found it.
lasting: It was found earlier, and is still there.
mended: A later comparison no longer finds it.
accepted: The config accepts this slowdown, with a reason and a bound.
dropped: Its cases can no longer be compared.
another host: It was measured on another host than the times at the top of the page.
NOISY: Its samples vary by more than 10%, so read it with its interval.
DISTURBED: It never met a quiet core, so its time may be too long.
NOTE: Its library does other work than the rest. The case's page says what.
OUTDATED: It was timed with a call that has since been replaced by a quicker one, so it is no lead and no gap.
KEPT: It was taken at another commit, whose worker is the same to the last byte.
RARE COST: A cost that comes seldom puts its mean time well above its median.
PAGE FAULTS: Over half of its time goes into getting fresh memory, or it takes many page faults whose cost was not measured.
BEYOND PEAK: It is faster than this machine's measured limits should allow.
BUSY HOST: Other programs kept CPUs busy.
ON BATTERY: The machine was unplugged.
THROTTLED: The card's clocks were held down.
SHARED: Other processes were on the card.
