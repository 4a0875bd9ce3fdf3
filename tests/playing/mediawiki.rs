//! A stock MediaWiki on SQLite, served by PHP on loopback.

use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Folder, Process, eventually, free_port, http_client};

const PASSWORD: &str = "only-for-this-test-wiki";

pub struct Wiki {
    pub site: String,
    client: ureq::Agent,
    _server: Process,
    _folder: Folder,
}

impl Wiki {
    /// Logged in as an ordinary user. `MEDIAWIKI` names its folder, if that is not Debian's.
    pub fn start() -> Self {
        Self::with_settings("")
    }

    pub fn with_settings(settings: &str) -> Self {
        let home = std::env::var("MEDIAWIKI").unwrap_or("/usr/share/mediawiki".into());
        let (folder, port) = (Folder::new(), free_port());
        let (site, data) = (
            format!("http://127.0.0.1:{port}"),
            folder.path("").display().to_string(),
        );
        let php = |arguments: &[&str]| {
            let mut command = Command::new("php");
            command
                .current_dir(&home)
                .env("MW_CONFIG_FILE", folder.path("LocalSettings.php"))
                .args(arguments);
            command
        };
        let maintain = |arguments: &[&str]| {
            let output = php(arguments)
                .output()
                .expect("PHP and MediaWiki are installed");
            assert!(output.status.success(), "{output:?}");
        };
        #[rustfmt::skip]
        maintain(&["maintenance/install.php", "--dbtype", "sqlite", "--dbpath", &data, "--confpath", &data,
            "--server", &site, "--scriptpath", "", "--pass", PASSWORD, "Test", "Admin"]);
        let offline = "\n$wgPingback = false;\n$wgUseInstantCommons = false;\n$wgEnableEmail = false;\n$wgJobRunRate = 0;\n";
        folder.write(
            "LocalSettings.php",
            folder.read("LocalSettings.php")
                + offline
                + settings
                + &format!("$wgCacheDirectory = '{data}';\n"),
        );
        maintain(&["maintenance/createAndPromote.php", "Editor", PASSWORD]);
        let server = Process::start(
            php(&[
                "-d",
                "opcache.enable_cli=1",
                "-S",
                &format!("127.0.0.1:{port}"),
            ])
            .stdout(Stdio::null()),
        );
        eventually("PHP listens", || {
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        let mut wiki = Self {
            site,
            client: http_client(),
            _server: server,
            _folder: folder,
        };
        wiki.log_in("Editor");
        wiki
    }

    fn call(&self, fields: &[(&str, &str)]) -> Value {
        let request = self
            .client
            .post(format!("{}/api.php?format=json&formatversion=2", self.site));
        request
            .send_form(fields.iter().copied())
            .unwrap()
            .body_mut()
            .read_json()
            .unwrap()
    }

    fn token(&self, kind: &str) -> String {
        let answer = self.call(&[("action", "query"), ("meta", "tokens"), ("type", kind)]);
        answer["query"]["tokens"][format!("{kind}token")]
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn log_in(&mut self, user: &str) {
        self.client = http_client();
        let answer = self.call(&[
            ("action", "login"),
            ("lgname", user),
            ("lgpassword", PASSWORD),
            ("lgtoken", &self.token("login")),
        ]);
        assert_eq!(answer["login"]["result"], "Success", "{answer}");
    }

    /// Gives the page's address.
    pub fn save(&self, title: &str, text: &str) -> String {
        let answer = self.call(&[
            ("action", "edit"),
            ("title", title),
            ("text", text),
            ("token", &self.token("csrf")),
        ]);
        assert_eq!(answer["edit"]["result"], "Success", "{answer}");
        self.address(title)
    }

    /// Creates the pages that a build wrote to a subfolder, and then fills them, as the manual says.
    pub fn paste(&self, folder: &Folder, subfolder: &str) {
        let files = folder.files(subfolder);
        for file in &files {
            self.save(file.strip_suffix(".wiki").unwrap(), "To come.");
        }
        for file in files {
            let text = folder.read(&format!("{subfolder}/{file}"));
            self.save(file.strip_suffix(".wiki").unwrap(), &text);
        }
    }

    pub fn address(&self, title: &str) -> String {
        format!("{}/index.php?title={title}", self.site)
    }

    /// Uploads a file as Special:Import does, and gives how many pages got a new revision.
    pub fn import(&mut self, xml: &str) -> usize {
        self.log_in("Admin");
        let part = |name: &str, value: &str| {
            format!("--boundary\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
        };
        let body = [
            part("interwikiprefix", "oxlair"),
            part("token", &self.token("csrf")),
            part("xml; filename=game.xml", xml),
        ]
        .concat();
        let request = self
            .client
            .post(format!("{}/api.php?format=json&action=import", self.site));
        let response = request
            .content_type("multipart/form-data; boundary=boundary")
            .send(body + "--boundary--\r\n");
        let answer: Value = response.unwrap().body_mut().read_json().unwrap();
        let pages = answer["import"]
            .as_array()
            .unwrap_or_else(|| panic!("{answer}"));
        pages.iter().filter(|page| page["revisions"] == 1).count()
    }

    pub fn html(&self, wikitext: &str) -> String {
        let options = [
            ("contentmodel", "wikitext"),
            ("wrapoutputclass", ""),
            ("disablelimitreport", "1"),
            ("disableeditsection", "1"),
            ("disabletoc", "1"),
        ];
        let answer =
            self.call(&[&[("action", "parse"), ("text", wikitext)], &options[..]].concat());
        answer["parse"]["text"].as_str().unwrap().to_owned()
    }
}
