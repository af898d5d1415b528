//! `tool`.

use std::rc::Rc;

use crate::chrome::reader::CheckToolSupport;
use crate::page::Page;
use crate::page::tools::{OfferedTool, ToolAnswer, news_of_tools, offered_tools};
use crate::rules::confirmation::Risk;
use crate::step::done::Done;
use crate::step::problem::Problem;
use crate::step::tools::{CallEnd, ToolDone, ToolProblem, ToolSupport};
use crate::step::{Outcome, StepResult};
use crate::view::excerpt::{Excerpt, ExcerptKind};
use crate::view::parts::Parts;
use crate::view::seen::Source;
use crate::view::text::defuse;

pub async fn list(page: &Page, part: Option<u32>) -> Outcome<StepResult> {
    let tools = offered(page).await?;
    // The list says it all.
    news_of_tools(page.run(), page.tab());
    page.mark_seen();
    let mut step = StepResult::from(Done::Tool(ToolDone::Listed { count: tools.len() }));
    if !tools.is_empty() {
        let text = defuse(&tools.into_iter().map(|tool| tool.description).collect::<Vec<_>>().join("\n"));
        let parts = Parts::of_text(page.tab().facts().title(), text.lines());
        page.show_part(&mut step, Source::Tools, Rc::new(parts), part.unwrap_or(1) as usize)?;
    }
    Ok(step)
}

pub async fn call(page: &Page, name: &str, input: Option<&str>) -> Outcome<StepResult> {
    let arguments = serde_json::from_str(input.unwrap_or("{}")).map_err(Problem::bad_request)?;
    let tool = find(offered(page).await?, name).map_err(Problem::Tool)?;
    page.run().target_mut().tool = Some(tool.name.clone());
    tool.check_input(&arguments)?;
    page.confirm_tool(&tool, &arguments).await?;
    let input = page.begin(None, Risk::None).await?;
    let answer = input.call_tool(&tool, arguments).await?;
    let end = match answer {
        ToolAnswer::Result(_) | ToolAnswer::Error(_) => CallEnd::Answered,
        ToolAnswer::Filled => CallEnd::Filled,
        ToolAnswer::Interrupted => CallEnd::Interrupted,
    };
    let mut step = input.finish(Done::Tool(ToolDone::Called { name: tool.name.clone(), end })).await?;
    if let ToolAnswer::Result(text) | ToolAnswer::Error(text) = &answer {
        step.excerpts.insert(0, Excerpt::of_output(page.tab().facts().title(), ExcerptKind::Result, text));
    }
    if let ToolAnswer::Error(_) = answer {
        step.outcome = Err(Problem::Tool(ToolProblem::Failed { name: tool.name }));
    }
    Ok(step)
}

async fn offered(page: &Page) -> Outcome<Vec<OfferedTool>> {
    let support = page.read_main(CheckToolSupport {}).await?;
    let tools = offered_tools(page.run(), page.tab());
    match support {
        ToolSupport::Absent if tools.is_empty() => Err(Problem::Tool(ToolProblem::NoWebMcp)),
        ToolSupport::Insecure if tools.is_empty() => Err(Problem::Tool(ToolProblem::InsecurePage)),
        _ => Ok(tools),
    }
}

fn find(mut tools: Vec<OfferedTool>, name: &str) -> Result<OfferedTool, ToolProblem> {
    let offered = tools.iter().map(|tool| tool.name.clone()).collect();
    tools.retain(|tool| tool.name == name);
    match tools.pop() {
        None => Err(ToolProblem::NoSuchTool { name: name.to_owned(), offered }),
        Some(_) if !tools.is_empty() => Err(ToolProblem::InSeveralFrames { name: name.to_owned() }),
        Some(tool) => Ok(tool),
    }
}
