//! XML within limits, with line numbers and typed attributes.

use std::{collections::HashSet, fmt::Display, ops::Range};

use roxmltree::{Document, Node, ParsingOptions};

use crate::{
    error::{LineError, Result},
    limits::{MAX_ATTRIBUTES, MAX_NAME_BYTES, MAX_NAMESPACES, MAX_NESTING, MAX_XML_NODES},
};

pub(crate) const EXPAND_XACRO: &str =
    "this is xacro, not URDF: expand it first, with `xacro robot.urdf.xacro > robot.urdf`";

/// Each undeclared prefix costs one more parse. This bounds the text that is parsed again.
const MAX_REPARSED_BYTES: usize = 16 << 20;

/// Parses a document whose root must be named `root_name`, and passes the root to `read`.
///
/// ROS's own parser accepts text before the XML declaration and undeclared namespace prefixes, so
/// files in use have both. Neither repair below moves a line.
pub(crate) fn parse<T>(
    text: &str,
    root_name: &str,
    read: impl FnOnce(Element<'_>) -> Result<T>,
) -> Result<T> {
    // Renamed, the declaration is an ordinary processing instruction, which may stand anywhere.
    let mut text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replacen("<?xml", "<?lmx", 1);
    let mut declared = HashSet::new();
    loop {
        let lines = Lines::of(&text);
        check_cost(&text, &lines)?;
        let options = ParsingOptions {
            allow_dtd: true,
            nodes_limit: MAX_XML_NODES as u32,
            ..ParsingOptions::default()
        };
        let prefix = match Document::parse_with_options(&text, options) {
            Ok(document) => return read(checked_root(&document, &lines, root_name)?),
            Err(roxmltree::Error::UnknownNamespace(prefix, _))
                if !declared.contains(&prefix)
                    && (declared.len() + 1) * text.len() <= MAX_REPARSED_BYTES =>
            {
                prefix
            }
            Err(error) => return Err(syntax_error(&error, &text, &lines)),
        };
        let tag = format!("<{root_name}");
        let declaration = format!(" xmlns:{prefix}=\"undeclared:{prefix}\"");
        if let Some(end) = end_of_root_name(&text, &tag) {
            text.insert_str(end, &declaration);
        }
        declared.insert(prefix);
    }
}

/// Returns the offset just after the first `tag` that is outside a comment.
fn end_of_root_name(text: &str, tag: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find('<')?;
        let rest = &text[at..];
        if rest.starts_with(tag) {
            return Some(at + tag.len());
        }
        at += if rest.starts_with("<!--") {
            rest.find("-->")?
        } else {
            1
        };
    }
}

/// Refuses what would make the parser's time or memory grow faster than the text.
fn check_cost(text: &str, lines: &Lines) -> Result<()> {
    if let Some(at) = text.find("<!ENTITY") {
        let message = "XML entities are not supported: replace each by its text";
        return Err(LineError::new(lines.at(at), message));
    }
    // An attribute has two quotes, and no `<`.
    let mut quotes = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'<' => quotes = 0,
            b'"' | b'\'' => quotes += 1,
            _ => continue,
        }
        if quotes > 2 * MAX_ATTRIBUTES {
            let message = format!("an element exceeds the limit of {MAX_ATTRIBUTES} attributes");
            return Err(LineError::new(lines.at(at), message));
        }
    }
    let mut prefixes = HashSet::new();
    for (at, start) in text.match_indices("xmlns:") {
        let rest = &text[at + start.len()..];
        prefixes.insert(rest.split(['=', ':', '<']).next());
        if prefixes.len() > MAX_NAMESPACES {
            let message = format!("the file exceeds the limit of {MAX_NAMESPACES} XML namespaces");
            return Err(LineError::new(lines.at(at), message));
        }
    }
    Ok(())
}

fn syntax_error(error: &roxmltree::Error, text: &str, lines: &Lines) -> LineError {
    use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
    let line = error.pos().row as usize;
    match error {
        NodesLimitReached => LineError::new(
            line,
            format_args!("the file exceeds the limit of {MAX_XML_NODES} XML nodes"),
        ),
        _ if text.contains('\0') => LineError::new(line, "this is not text: save it as UTF-8"),
        UnclosedRootNode | UnexpectedEndOfStream => LineError::new(
            lines.at(text.trim_end().len()),
            "the file ends before its last element is closed",
        ),
        _ => LineError::new(line, format_args!("malformed XML: {error}")),
    }
}

fn checked_root<'a>(
    document: &'a Document<'a>,
    lines: &'a Lines,
    name: &str,
) -> Result<Element<'a>> {
    let node = document.root_element();
    let root = Element { node, lines };
    if root.name() != name {
        let found = root.name();
        return Err(root.error(format_args!("the root element is <{found}>, not <{name}>")));
    }
    let mut open = Vec::new();
    for element in root.descendants() {
        while open.last().copied() != element.node.parent_element() && open.pop().is_some() {}
        if element.namespace().unwrap_or_default().len() > MAX_NAME_BYTES {
            let message = format!("a namespace exceeds the limit of {MAX_NAME_BYTES} bytes");
            return Err(element.error(message));
        }
        open.push(element.node);
        if open.len() > MAX_NESTING {
            let message = format!("elements are nested past the limit of {MAX_NESTING} levels");
            return Err(element.error(message));
        }
    }
    Ok(root)
}

/// The offset of each line feed. The parser's own lookup is linear in the text.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&line_feed| line_feed < offset)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    node: Node<'a, 'a>,
    lines: &'a Lines,
}

impl<'a> Element<'a> {
    /// The name without its namespace prefix.
    pub(crate) fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub(crate) fn namespace(self) -> Option<&'a str> {
        self.node.tag_name().namespace()
    }

    /// Whether it has this name in its parent's namespace: `<drake:joint>` is not a `<joint>`.
    pub(crate) fn is(self, name: &str) -> bool {
        let parent = self.node.parent_element().unwrap_or(self.node);
        self.name() == name && self.namespace() == parent.tag_name().namespace()
    }

    /// Where it is in the text, in bytes.
    pub(crate) fn range(self) -> Range<usize> {
        self.node.range()
    }

    pub(crate) fn line(self) -> usize {
        self.lines.at(self.range().start)
    }

    pub(crate) fn error(self, message: impl Display) -> LineError {
        LineError::new(self.line(), message)
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let elements = self.node.children().filter(Node::is_element);
        elements.map(move |node| Self { node, ..self })
    }

    /// This element and all below it, in document order.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        let elements = self.node.descendants().filter(Node::is_element);
        elements.map(move |node| Self { node, ..self })
    }

    pub(crate) fn children_named(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    pub(crate) fn child(self, name: &str) -> Option<Self> {
        self.children_named(name).next()
    }

    pub(crate) fn required_child(self, name: &str) -> Result<Self> {
        self.child(name)
            .ok_or_else(|| self.error(format_args!("<{}> needs a <{name}>", self.name())))
    }

    /// The words of its text, which comments may interrupt.
    pub(crate) fn words(self) -> impl Iterator<Item = &'a str> {
        let runs = self.node.children().filter(Node::is_text);
        runs.filter_map(|run| run.text())
            .flat_map(str::split_ascii_whitespace)
    }

    /// The name of each attribute, and whether it has a namespace prefix.
    pub(crate) fn attribute_names(self) -> impl Iterator<Item = (&'a str, bool)> {
        let attributes = self.node.attributes();
        attributes.map(|attribute| (attribute.name(), attribute.namespace().is_some()))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<&'a str> {
        self.node
            .attributes()
            .find(|attribute| attribute.name() == name && attribute.namespace().is_none())
            .map(|attribute| attribute.value())
    }

    pub(crate) fn required_attribute(self, name: &str) -> Result<&'a str> {
        match self.attribute(name) {
            None | Some("") => Err(self.missing(name)),
            Some(value) if is_xacro(value) => Err(self.error(EXPAND_XACRO)),
            Some(value) => Ok(value),
        }
    }

    pub(crate) fn missing(self, attribute: &str) -> LineError {
        let element = self.name();
        self.error(format_args!(
            "<{element}> needs the attribute `{attribute}`"
        ))
    }

    /// An attribute of `N` numbers, each of which has to satisfy `is_allowed`.
    pub(crate) fn numbers_where<const N: usize>(
        self,
        name: &str,
        is_allowed: fn(f64) -> bool,
    ) -> Result<Option<[f64; N]>> {
        let Some(value) = self.attribute(name) else {
            return Ok(None);
        };
        let parse = |word: &str| word.parse().ok().filter(|&number| is_allowed(number));
        let numbers: Option<Vec<f64>> = value.split_whitespace().take(N + 1).map(parse).collect();
        if let Some(numbers) = numbers.and_then(|numbers| numbers.try_into().ok()) {
            return Ok(Some(numbers));
        }
        if is_xacro(value) {
            return Err(self.error(EXPAND_XACRO));
        }
        let expected = match N {
            1 => "a finite number, such as 0.5".to_owned(),
            _ => format!("{N} finite numbers, such as 0.5, with spaces between them"),
        };
        Err(self.error(format_args!(
            "`{name}` of <{}> must be {expected}, but is \"{value}\"",
            self.name()
        )))
    }

    pub(crate) fn numbers<const N: usize>(self, name: &str) -> Result<Option<[f64; N]>> {
        self.numbers_where(name, f64::is_finite)
    }

    pub(crate) fn number(self, name: &str) -> Result<Option<f64>> {
        Ok(self.numbers(name)?.map(|[number]| number))
    }
}

fn is_xacro(value: &str) -> bool {
    value.contains("${") || value.contains("$(")
}
