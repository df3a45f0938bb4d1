//! A bounded retry loop. It sends the gate's feedback to the model, and gives up if the same fault comes again.

mod scripted;

use emitgate::{Catalogs, Event, Gate, GateStreamExt, Options, Provider};
use futures::TryStreamExt;
use scripted::Model;
use serde_json::json;

const MOST_ATTEMPTS: usize = 4;

#[derive(Debug, PartialEq)]
enum Ending {
    Shown { attempts: usize },
    Stuck { attempts: usize },
}

async fn show(model: &Model, request: &str) -> anyhow::Result<Ending> {
    let mut options = Options::default();
    options.from = Some(Provider::OpenAi);
    let mut gate = Gate::new(&Catalogs::builtin(), options);
    let (mut chat, mut earlier) = (
        vec![json!({ "role": "user", "content": request })],
        Vec::new(),
    );
    for attempts in 1..=MOST_ATTEMPTS {
        let (mut events, mut said, mut errors) = (
            model.ask(&chat).await?.through(gate),
            String::new(),
            Vec::new(),
        );
        while let Some(event) = events.try_next().await? {
            match event {
                // A real host sends this to its renderer as well.
                Event::Message(message) => said += &format!("{message}\n"),
                Event::Text(text) => said += &text,
                Event::Fault(fault) => {
                    errors.extend(fault.is_error().then_some((fault.code, fault.component)))
                }
            }
        }
        let turn;
        (gate, turn) = events.finish();
        anyhow::ensure!(
            !matches!(
                turn.stop,
                emitgate::Stop::Failed(_) | emitgate::Stop::Refused(_)
            ),
            "{:?}",
            turn.stop
        );
        let Some(feedback) = turn.feedback() else {
            return Ok(Ending::Shown { attempts });
        };
        if errors.iter().any(|error| earlier.contains(error)) {
            return Ok(Ending::Stuck { attempts });
        }
        println!("{feedback}");
        earlier.extend(errors);
        chat.extend([
            json!({ "role": "assistant", "content": said }),
            json!({ "role": "user", "content": feedback }),
        ]);
    }
    Ok(Ending::Stuck {
        attempts: MOST_ATTEMPTS,
    })
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let first = include_str!("../fixtures/faulty/pathless-update.jsonl");
    let last_line = |text: &str| text.lines().last().unwrap_or_default().to_owned();
    let learns = vec![
        first.to_owned(),
        last_line(include_str!("../fixtures/good/harbour.jsonl")),
    ];
    let stubborn = vec![first.to_owned(), last_line(first)];
    for (script, expected) in [
        (learns, Ending::Shown { attempts: 2 }),
        (stubborn, Ending::Stuck { attempts: 2 }),
    ] {
        let ending = show(&Model::start(script).await?, "Show me the harbour.").await?;
        println!("{ending:?}\n");
        anyhow::ensure!(ending == expected);
    }
    Ok(())
}
