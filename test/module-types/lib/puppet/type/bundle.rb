# frozen_string_literal: true

# Writes a file from the names and labels of the catalog's widgets.
Puppet::Type.newtype(:bundle) do
  newparam(:path, namevar: true)

  def generate
    Puppet::Type.type(:file).new(path: self[:path], ensure: :file, require: self[:require] || [])
  end

  def eval_generate
    widgets = catalog.resources.grep(Puppet::Type.type(:widget))
    file = catalog.resource(:file, self[:path])
    file[:content] = widgets.map { |widget| "#{widget[:name]}=#{[*widget[:labels]].join}\n" }.join
    [file]
  end
end
