//! One request from the user, with retries until the screen is whole.

mod scripted;

use emitgate::{
    Catalogs, Event, Exchange, Gate, Options, Outcome, Progress, Provider, Request, Status,
};
use futures::TryStreamExt;
use scripted::Model;
use serde_json::json;

async fn show(model: &Model, question: &str) -> anyhow::Result<Outcome> {
    let mut options = Options::default();
    options.from = Some(Provider::OpenAi);
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let ask = |request: Request| async move {
        let mut chat = vec![json!({ "role": "user", "content": question })];
        chat.extend(request.messages.iter().map(|message| json!(message)));
        model.ask(&chat).await
    };
    let mut exchange = Exchange::default().run(&mut gate, ask);
    while let Some(progress) = exchange.try_next().await? {
        match progress {
            // A real host sends this to its renderer.
            Progress::Event(Event::Message(message)) => println!("{:.100}", message.as_str()),
            Progress::Event(Event::Text(prose)) => print!("{prose}"),
            Progress::Event(Event::Fault(fault)) => eprintln!("{fault}"),
            Progress::Outcome(outcome) => return Ok(outcome),
        }
    }
    anyhow::bail!("the exchange has no outcome")
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let faulty = include_str!("../fixtures/faulty/misplaced-context.jsonl");
    let good = include_str!("../fixtures/good/harbour.jsonl");
    for (answers, expected) in [
        ([faulty, good], Status::Shown),
        ([faulty, faulty], Status::Partial),
    ] {
        let model = Model::start(answers.map(str::to_owned).into()).await?;
        let outcome = show(&model, "Show me the harbour.").await?;
        println!("{:?} after {} answers\n", outcome.status, outcome.attempts);
        anyhow::ensure!(outcome.status == expected && outcome.attempts == 2);
    }
    Ok(())
}
