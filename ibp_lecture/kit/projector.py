"""Voilà with a token, as `ibp-lecture present` starts it."""

import webbrowser
from html import escape
from pathlib import Path
from threading import Thread

from voila.app import Voila


class _Projector(Voila):
    def launch_browser(self) -> None:
        """Voilà would leave the token out of the address, and the class would see a login page."""
        page = Path(self.connection_dir, "open.html")  # private, which a command line is not
        address = escape(self.display_url)
        page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', "utf-8")
        browser = webbrowser.get(self.browser) if self.browser else webbrowser
        Thread(target=browser.open, args=[page.as_uri()]).start()


if __name__ == "__main__":
    _Projector.launch_instance(auto_token=True)  # unlike Jupyter, Voilà has none by default
