// What a static page cannot know or do: today's date, and copying.
"use strict";

// A site that is no longer rebuilt must not go on saying that all is well.
for (const line of document.querySelectorAll("[data-fresh-until]")) {
  const notice = line.querySelector(".if-stale");
  if (notice && Date.now() > Date.parse(line.dataset.freshUntil)) {
    notice.hidden = false;
    line.querySelector(".healthy")?.replaceWith(notice.querySelector(".stale"));
  }
}

for (const time of document.querySelectorAll("time[datetime]")) {
  const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / 86_400_000);
  time.textContent = `That was ${new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-days, "day")}.`;
}

for (const command of navigator.clipboard ? document.querySelectorAll(".command") : []) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.onclick = async () => {
    await navigator.clipboard.writeText(command.querySelector("pre").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  command.querySelector("span").after(button);
}
