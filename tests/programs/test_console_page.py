"""The console's page, driven in Chromium."""

from .console import Browser, ConsoleTest

DAY = "2024-03-01"
HOSTILE = "<img src=x onerror=alert(1)></pre><b>bold</b>"
LINKS_BEHIND_JOBS = """[...document.querySelectorAll('.graph .link')].filter(link =>
  Array.from({length: link.getTotalLength() - 3}, (_, i) => link.getPointAtLength(i + 3)).some(point =>
    [...document.querySelectorAll('.node rect')].some(box => box.isPointInFill(point))))
  .map(link => link.textContent)"""


class Page(ConsoleTest):
    def log_in(self, user: str, password: str) -> None:
        self.browser.type("//input[@name='user']", user)
        self.browser.type("//input[@name='password']", password)
        self.browser.click("Log in")

    def go(self, place: str) -> None:
        self.browser.command("url", url=f"http://127.0.0.1:{self.port}/#{place}")

    def confirm(self, action: str) -> None:
        self.browser.click(action, "//main")
        self.browser.click(action, "//dialog")

    def test_a_day_at_the_console(self) -> None:
        """One test, since a browser takes seconds to start."""
        self.browser = Browser(self)
        self.deliver("orders", DAY)
        self.go("")
        self.log_in("olga", "a wrong one")
        self.browser.see("Wrong user name or password")
        self.log_in("olga", self.password)
        for part in (self.follow_a_delivery, self.repair_a_job, self.watch_a_log, self.handle_an_event,
                     self.edit_definitions, self.look_as_a_viewer):
            part()
            self.assertEqual(self.browser.complaints(), [], part.__name__)
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"
                                               ".filter(entry => !entry.name.startsWith(location.origin))"), [])

    def follow_a_delivery(self) -> None:
        self.browser.see("Up", "//tr[td='one']")
        self.api.wait_for("RPT.DAILY", DAY)
        self.browser.click("Files")
        self.browser.see("orders_20240301.csv")
        self.go(f"grid?to={DAY}")
        self.browser.act(f"//a[@title='STG.ORDERS {DAY}: Done']", "click")
        self.browser.see("Write orders", "//pre")
        self.browser.click("Report")
        self.browser.command("frame", id=self.browser.find("//iframe"))
        self.browser.see("succeeded", "//h1")
        self.browser.command("frame/parent")

    def repair_a_job(self) -> None:
        self.browser.click("Graph")
        self.browser.see("RPT.FINANCE", "//*[@class='graph']")
        self.assertEqual(self.browser.evaluate(LINKS_BEHIND_JOBS), [])
        self.browser.act("//*[@class='name'][.='RPT.FINANCE']", "click")
        self.browser.see("STG.RATES", "//p[@class='reason']")
        self.assertEqual(self.browser.evaluate("[...document.querySelectorAll('.link')].map(link => link.textContent)"),
                         ["DWH.REVENUE starts RPT.FINANCE", "STG.RATES is awaited by RPT.FINANCE"])
        self.confirm("Force")
        self.browser.see("Failed", "//h1")
        self.deliver("rates", DAY)
        self.api.wait_for("STG.RATES", DAY)
        self.confirm("Rerun")
        self.browser.see("Done", "//h1")
        self.confirm("Back-fill")
        self.browser.see("Back-fill RPT.FINANCE: 1 request")

    def watch_a_log(self) -> None:
        # The last character's two bytes reach the page in separate pieces.
        self.write("APP/RPT/DAILY/bin/daily0200.sh",
                   f"seq 400000; printf '{HOSTILE} caf\\303'\n"
                   "until [ -e \"$AUTO_HOME/go\" ]; do sleep 0.1; done; printf '\\251'")
        self.go("job?job=RPT.DAILY&date=2024-03-02")
        self.confirm("Force")
        self.browser.act("//tr[td='Running']//a", "click")
        self.browser.see(f"{HOSTILE} caf", "//pre")
        self.browser.see("Only the end of this log")
        self.write("go", "")
        self.browser.see(f"{HOSTILE} café", "//pre")
        self.browser.see("Done", "//h1")

    def handle_an_event(self) -> None:
        self.write("DATA/receive/dir.ORDERS20240302", "<i>absent.csv 1\n")
        row = "//tr[contains(., '<i>absent.csv')]"
        self.browser.click("Events")
        self.browser.click("Acknowledge", row)
        self.browser.click("All")
        self.browser.see("Acknowledged by olga", row)

    def edit_definitions(self) -> None:
        self.browser.click("Definitions")
        text = self.api.get("definitions")["text"]
        self.browser.evaluate("new Promise(function poll(done) { document.querySelector('textarea')?.value ? done()"
                              " : setTimeout(poll, 50, done); })")
        self.browser.act("//textarea", "value", text=f"  - {{job: RPT.EXTRA, Description: '{HOSTILE}', streams: [X]}}")
        self.browser.click("Check")
        self.browser.see("line ", "//ul[@class='problems']")
        self.browser.act("//textarea", "value", text="\ue003" * len("X]}") + "]}")
        self.browser.click("Audit")
        self.browser.see("backfill")
        self.browser.click("Definitions")
        self.browser.click("Check")
        self.browser.see("RPT.EXTRA", "//ul[@class='changes']")
        self.assertEqual(self.api.get("definitions")["text"], text)
        self.browser.click("Apply")
        self.browser.see("The definitions are applied")
        self.go("job?job=RPT.EXTRA")
        self.browser.see(HOSTILE, "//p[@class='note']")

    def look_as_a_viewer(self) -> None:
        self.browser.click("Log out")
        self.log_in("vera", self.etlauto("add-user", "vera", "viewer"))
        self.browser.see("RPT.EXTRA", "//h1")
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('main button').length"), 0)
        self.etlauto("remove-user", "vera")
        self.browser.find("//input[@name='password']")
