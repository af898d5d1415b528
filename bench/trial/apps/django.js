// @ts-check
// Django's admin: a long list of similar rows, and a long form with two-column pickers.

import { PASSWORD, PYTHON } from '../site.js';

const SEED = `
from django.contrib.auth.models import Group, User
from django.core.management import call_command
call_command("migrate")
User.objects.create_superuser("dana", "dana@harbour.test", "${PASSWORD}")
for name in ["Accounts", "Editors", "Sales", "Support", "Support leads", "Warehouse"]:
    Group.objects.create(name=name)
firsts = "Alex Bea Chris Dev Eli Fran Gil Hana Ivo Jo Sam".split()
lasts = "Adams Baker Costa Diaz Evans Fox Gray Hill Ito Khan Taylor".split()
people = [(first, last, "harbour") for first in firsts for last in lasts]
people += [("Sam", "Taylor", "depot"), ("Sam", "Taylor", "studio")]
for index, (first, last, place) in enumerate(people):
    email = f"{first}.{last}@{place}.test".lower()
    User.objects.create(username=f"u{1000 + index * 37 % 900}", first_name=first, last_name=last, email=email)`;

/** @type {import('../site.js').Application} */
export const django = {
  name: 'django',
  title: 'Staff accounts',
  access: ({ url }) => `${url}/admin/ (user dana, password ${PASSWORD})`,

  async start(site) {
    await site.run([PYTHON, '-m', 'django', 'startproject', 'staff', '.']);
    await site.run([PYTHON, 'manage.py', 'shell', '--command', SEED]);
    await site.serve([PYTHON, 'manage.py', 'runserver', '--noreload', `127.0.0.1:${site.port}`]);
    return site.versionOf('django');
  },

  tasks: [
    {
      name: 'fill in a long form',
      text: 'Create the user mokafor, with the password plum-river-204, for Maya Okafor (maya.okafor@harbour.test). She is staff, and belongs to the groups Editors and Support.',
      async done(site) {
        const check = `
from django.contrib.auth.models import User
user = User.objects.filter(username="mokafor", first_name="Maya", last_name="Okafor", email="maya.okafor@harbour.test",
    is_active=True, is_staff=True, is_superuser=False).first()
groups = user and sorted(group.name for group in user.groups.all())
print(groups == ["Editors", "Support"] and user.check_password("plum-river-204"))`;
        return (await site.run([PYTHON, 'manage.py', 'shell', '--command', check])).endsWith('True');
      },
    },
    {
      name: 'change one row of many',
      text: 'Several users are called Sam Taylor. The one whose email is at depot.test has left: make that account inactive, without deleting it.',
      done(site) {
        const inactive = site.query('db.sqlite3', 'SELECT email FROM auth_user WHERE NOT is_active');
        return inactive.length === 1 && inactive[0]?.email === 'sam.taylor@depot.test';
      },
    },
  ],
};
