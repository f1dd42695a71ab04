//! Joins the modules: an object for each global, and one definition for each name that they share.

use std::rc::Rc;
use std::sync::Arc;

use ir_syntax::ir::{Function, Global, GlobalKind, Linkage, Name, Type};
use ir_syntax::{Located, Module};
use rustc_hash::FxHashMap;

use super::cell::{Cell, Mark, Site};
use super::code::Code;
use super::memory::Memory;
use super::models::Model;
use super::object::{Kind, State};
use super::probes::Probes;
use super::shape::Shape;
use super::stop::{Flow, refusal};

/// A global, and the index of its module.
pub(super) type Member<'m> = (usize, Located<'m, Global>);

#[derive(Clone)]
pub(super) enum Body<'m> {
    Written(usize, Located<'m, Arc<Function>>),
    Decoded(Rc<Code<'m>>),
    Modelled(Model),
    Missing,
}

#[derive(Clone)]
pub(super) struct Callee<'m> {
    /// With its `@`.
    pub(super) name: Rc<str>,
    pub(super) body: Body<'m>,
}

/// What a run of sites belongs to.
#[derive(Clone)]
pub(super) enum Owner<'m> {
    Global(Member<'m>),
    Code(Rc<Code<'m>>),
}

#[derive(Clone)]
pub(super) struct Linked<'m> {
    pub(super) modules: &'m [&'m Module],
    pub(super) probes: Probes,
    pub(super) functions: Vec<Callee<'m>>,
    /// In order, each with its first site.
    pub(super) owners: Vec<(Site, Owner<'m>)>,
    pub(super) next_site: Site,
    /// The definition that each shared name stands for.
    shared: FxHashMap<Vec<u8>, Member<'m>>,
    addresses: FxHashMap<(usize, Name), Cell>,
    pub(super) labels: FxHashMap<(usize, Name, Name), Cell>,
    shapes: FxHashMap<(usize, Type), Rc<Shape>>,
}

/// The greater wins, and two of the greatest clash.
fn strength(global: &Global) -> u8 {
    match global.linkage {
        Linkage::ExternWeak => 0,
        _ if global.is_declaration() => 1,
        Linkage::AvailableExternally => 2,
        Linkage::External => 4,
        _ => 3,
    }
}

fn is_shared(module: &Module, global: &Global) -> bool {
    !global.linkage.is_local() && matches!(global.name, Name::Text(_)) && !module.context().is_reserved(global.name)
}

impl<'m> Linked<'m> {
    pub(super) fn new(modules: &'m [&'m Module], probes: Probes) -> Self {
        let (functions, owners, shared, addresses, labels, shapes) = Default::default();
        Self { modules, probes, functions, owners, next_site: Site(1), shared, addresses, labels, shapes }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = Member<'m>> + use<'m> {
        let all =
            self.modules.iter().enumerate().flat_map(|(index, module)| module.globals().map(move |it| (index, it)));
        let modules = self.modules;
        all.filter(move |(index, global)| !modules[*index].context().is_reserved(global.name))
    }

    /// Gives every global its address, and then every variable its value.
    pub(super) fn load(&mut self, memory: &mut Memory) -> Flow {
        for (index, global) in self.members().filter(|(index, global)| is_shared(self.modules[*index], global)) {
            let context = self.modules[index].context();
            let chosen = self.shared.entry(context.name_text(global.name).into_owned()).or_insert((index, global));
            if chosen.0 != index && strength(&global) == 4 && strength(&chosen.1) == 4 {
                let (first, name) = (*chosen, context.show_name('@', global.name));
                let first = self.site_of(first)?;
                memory.site = self.site_of((index, global))?;
                return Err(refusal(format_args!("`{name}` is defined twice")).note(first, "it is first defined here"));
            }
            if strength(&global) > strength(&chosen.1) {
                *chosen = (index, global);
            }
        }
        let mut variables = Vec::new();
        for member @ (index, global) in self.members() {
            if self.definition(index, global.name).is_some_and(|it| it.0 == index) {
                memory.site = self.site_of(member)?;
                let address = self.place(member, memory)?;
                self.addresses.extend(address.map(|address| ((index, global.name), address)));
                variables.extend(global.value.variable().zip(address).map(|it| (index, memory.site, it)));
            }
        }
        for (index, site, (variable, address)) in variables {
            let Some(initializer) = variable.initializer else { continue };
            memory.site = site;
            self.initialize(index, address, initializer, memory)?;
            memory.object_mut(address).into_iter().for_each(|object| object.is_constant = variable.constant);
        }
        memory.site = Site(0);
        Ok(())
    }

    fn site_of(&mut self, global: Member<'m>) -> Flow<Site> {
        self.adopt(Owner::Global(global), 1)
    }

    /// The owner of a site, and which of its sites that is.
    pub(super) fn owner(&self, site: Site) -> Option<(&Owner<'m>, usize)> {
        let (first, owner) = &self.owners[self.owners.partition_point(|(first, _)| *first <= site).checked_sub(1)?];
        Some((owner, (site.0 - first.0) as usize))
    }

    /// Gives the next so many sites to an owner, and returns the first.
    pub(super) fn adopt(&mut self, owner: Owner<'m>, sites: usize) -> Flow<Site> {
        let first = self.next_site;
        let next = u32::try_from(first.0 as usize + sites).ok().filter(|&next| next < Mark::MAX_SITES);
        self.next_site = Site(next.ok_or_else(|| refusal("the program has too many instructions"))?);
        self.owners.push((first, owner));
        Ok(first)
    }

    /// `None` for an alias, whose address is worked out when it is asked for.
    fn place(&mut self, (index, global): Member<'m>, memory: &mut Memory) -> Flow<Option<Cell>> {
        const GENEROUS: u64 = 16;
        let module = self.modules[index];
        let (name, text) = (module.context().show_name('@', global.name), module.context().name_text(global.name));
        let align = global.align.map_or_else(
            || module.types().align(global.value_type).map_or(1, |it| it.bytes()).max(GENEROUS),
            |align| align.bytes(),
        );
        let model = if strength(&global) <= 2 { Model::named(&text) } else { None };
        Ok(Some(match &global.kind {
            GlobalKind::Alias(_) => return Ok(None),
            _ if global.linkage == Linkage::ExternWeak && model.is_none() => Cell::ZERO,
            GlobalKind::Function(_) => {
                let written = module.function(global.name).map(|function| Body::Written(index, function));
                let body = model.map(Body::Modelled).or(written).unwrap_or(Body::Missing);
                self.functions.push(Callee { name: name[..].into(), body });
                memory.allocate(Kind::Function(name.into(), self.functions.len() - 1), 0, align.max(GENEROUS))?
            }
            GlobalKind::Variable(variable) if variable.initializer.is_some() => {
                let size = module.types().size(global.value_type);
                memory.allocate(Kind::Global(name.into()), size.unwrap_or(u64::MAX), align)?
            }
            _ => {
                // Room for what the C library may put there, and for a pointer into a table of virtual functions.
                let address = memory.allocate(Kind::Missing(name.into()), GENEROUS * 2, align)?;
                memory.object_mut(address).into_iter().for_each(|object| object.state = State::Dormant);
                address
            }
        }))
    }

    /// What a name in a module stands for.
    pub(super) fn definition(&self, index: usize, name: Name) -> Option<Member<'m>> {
        let module = self.modules[index];
        let own = module.global(name)?;
        if is_shared(module, &own) {
            self.shared.get(&*module.context().name_text(name)).copied()
        } else {
            Some((index, own))
        }
    }

    /// Of a definition that is no alias.
    pub(super) fn address(&self, (index, global): Member<'m>) -> Option<Cell> {
        self.addresses.get(&(index, global.name)).copied()
    }

    /// The address of a variable that is declared and not defined, for the C library to provide.
    pub(super) fn missing(&self, name: &str, memory: &Memory) -> Option<Cell> {
        let address = self.address(*self.shared.get(name.as_bytes())?)?;
        matches!(memory.object(address)?.kind, Kind::Missing(_)).then_some(address)
    }

    pub(super) fn shape(&mut self, index: usize, ty: Type) -> Flow<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&(index, ty)) {
            return Ok(shape.clone());
        }
        let shape = Rc::new(Shape::new(self.modules[index].types(), ty)?);
        self.shapes.insert((index, ty), shape.clone());
        Ok(shape)
    }
}
