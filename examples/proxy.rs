//! `emitgate serve` in front of a scripted model, which makes a slip and then mends it. It needs no key.

mod scripted;

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Command, ExitCode, Stdio},
};

use anyhow::Context;
use serde_json::{Value, json};

use scripted::Model;

const FIRST: &str = r#"Here is the harbour.
<a2ui-json>[
{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"}},
{"version":"v0.9","updateComponents":{"surfaceId":"s","components":[{"id":"root","component":"Card","child":"tide"},{"id":"tide","component":"Heading","text":"High water at 14:05"}]}}
]</a2ui-json>
Anything else?"#;

const RETRY: &str = r#"<a2ui-json>[
{"version":"v0.9","updateComponents":{"surfaceId":"s","components":[{"id":"tide","component":"Text","text":"High water at 14:05"}]}}
]</a2ui-json>"#;

fn main() -> anyhow::Result<ExitCode> {
    // With arguments this program is the `emitgate` command, so that the example needs none installed.
    if env::args().len() > 1 {
        return Ok(emitgate::cli::main());
    }
    tokio::runtime::Runtime::new()?.block_on(show())?;
    Ok(ExitCode::SUCCESS)
}

async fn show() -> anyhow::Result<()> {
    let model = Model::start(vec![FIRST.to_owned(), RETRY.to_owned()]).await?;
    let arguments = ["serve", "--upstream", &model.url, "--listen", "127.0.0.1:0"];
    println!("$ emitgate {}\n", arguments.join(" "));
    let mut command = Command::new(env::current_exe()?);
    let mut proxy = command.args(arguments).stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(proxy.stderr.take().context("no log")?).lines();
    let listening = log.next().context("the proxy has not started")??;
    let base = listening.split(' ').find(|word| word.ends_with("/v1"));
    let url = format!("{}/chat/completions", base.context("no address")?);

    let request =
        json!({ "messages": [{ "role": "user", "content": "The tide?" }], "stream": true });
    let reply = async {
        let asked = scripted::client()?.post(url).body(request.to_string());
        asked.send().await?.error_for_status()?.text().await
    };
    let reply = reply.await;
    proxy.kill()?;
    proxy.wait()?;

    println!("The model writes:\n\n{FIRST}\n\nThe client gets:\n");
    let mut report = Value::Null;
    for line in reply?.lines().filter(|line| line.starts_with("data: {")) {
        let mut chunk: Value = serde_json::from_str(&line["data: ".len()..])?;
        let text = chunk["choices"][0]["delta"]["content"].as_str();
        print!("{}", text.unwrap_or_default());
        report = chunk["emitgate"].take();
    }
    println!("\n\nAnd in the last chunk: {report}");
    anyhow::ensure!(report["outcome"] == "shown", "the screen was not mended");
    Ok(())
}
